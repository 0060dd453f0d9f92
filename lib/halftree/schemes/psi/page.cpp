#include "halftree/schemes/psi/page.hpp"

#include <bit>

namespace halftree::psi {
namespace {

constexpr uint8_t kLeafLevel = 0;

void require(bool holds) {
  if (!holds) throw BadInput("a page is malformed");
}

// The bits of a gap that are stored plainly: all below the top bit of the mean gap. What is left of
// all gaps is then less than twice their number.
unsigned plain_bits(std::span<const Tag> tags) {
  if (tags.size() < 2) return 0;
  unsigned bits = 0;
  for (Tag mean = (tags.back() - tags.front()) / (tags.size() - 1); mean > 1; mean >>= 1) ++bits;
  return bits;
}

// A gap has at most 90 plain bits, so one word of 128 holds them at any shift. Codes are followed
// by a word of zeros, for the last.
void put_bits(std::vector<uint8_t>& codes, size_t at, Tag bits) {
  store(&codes[at / 8], load<Tag>(&codes[at / 8]) | bits << at % 8);
}

Tag low_bits(Tag number, unsigned count) { return number & ((Tag{1} << count) - 1); }

}  // namespace

Link Link::read(ByteReader& reader) {
  return {reader.read<Tag>(), reader.read<uint64_t>(), reader.read<uint32_t>(),
          reader.read<crypto::Digest>()};
}

void Link::write(ByteWriter& writer) const {
  writer.write(first).write(offset).write(size).write(hash);
}

crypto::Digest hash_of_page(Bytes page) {
  return crypto::Sha256("halftree PSI page").append(page).finish();
}

std::vector<uint8_t> write_leaf(std::span<const Tag> tags) {
  expects(tags.size() <= UINT16_MAX, "a leaf's count has 16 bits");
  const unsigned width = plain_bits(tags);
  expects(width <= 120, "tags are cut short before they are written");
  const size_t gaps = std::max<size_t>(tags.size(), 1) - 1;
  std::vector<uint8_t> codes(ceil_div(gaps * (width + 3), 8) + sizeof(Tag));
  size_t end = gaps * width;
  for (size_t i = 0; i < gaps; ++i, ++end) {
    const Tag gap = tags[i + 1] - tags[i];
    put_bits(codes, i * width, low_bits(gap, width));
    end += static_cast<size_t>(gap >> width);
    codes[end / 8] |= 1U << end % 8;
  }
  ByteWriter page;
  page.write(kLeafLevel)
      .write(static_cast<uint8_t>(width))
      .write(static_cast<uint16_t>(tags.size()));
  return page.append(Bytes(codes).first(ceil_div(end, 8))).release();
}

std::vector<Tag> read_leaf(Bytes page, Tag first, unsigned tag_bits) {
  ByteReader reader(page);
  require(reader.read<uint8_t>() == kLeafLevel);
  const unsigned width = reader.read<uint8_t>();
  const size_t count = reader.read<uint16_t>();
  const Bytes codes = reader.rest();
  const size_t gaps = std::max<size_t>(count, 1) - 1;
  require(width < tag_bits && gaps * (width + 1) <= 8 * codes.size());

  std::vector<uint8_t> padded(codes.size() + sizeof(Tag));
  copy_bytes(padded.data(), codes);
  std::vector<Tag> tags(count, first);
  size_t end = gaps * width;
  for (size_t i = 0; i < gaps; ++i, ++end) {
    const size_t start = end;
    while (end / 8 < codes.size() && (codes[end / 8] >> end % 8 & 1) == 0) ++end;
    require(end / 8 < codes.size());
    const Tag gap = Tag{end - start} << width |
                    low_bits(load<Tag>(&padded[i * width / 8]) >> i * width % 8, width);
    require(gap >> width == end - start && gap <= last_index(tag_bits) - tags[i]);
    tags[i + 1] = tags[i] + gap;
  }
  require(first <= (count == 0 ? 0 : last_index(tag_bits)) && width == plain_bits(tags));
  require(ceil_div(end, 8) == codes.size() && (end % 8 == 0 || codes.back() >> end % 8 == 0));
  return tags;
}

Leaf::Leaf(Bytes page, Tag first, unsigned tag_bits, size_t seal_bytes) {
  ByteReader head(page);
  head.read<uint16_t>();
  const size_t size = head.read<uint16_t>() * seal_bytes;
  require(size <= head.rest().size());
  tags = read_leaf(page.first(page.size() - size), first, tag_bits);
  seals = page.last(size);
}

std::vector<uint8_t> write_index(std::span<const Link> links, unsigned level) {
  ByteWriter page;
  page.write(static_cast<uint8_t>(level));
  for (const Link& link : links) link.write(page);
  return page.release();
}

std::vector<Link> read_index(Bytes page, Tag first, unsigned level) {
  ByteReader reader(page);
  require(reader.read<uint8_t>() == level);
  std::vector<Link> links = {Link::read(reader)};
  require(links[0].first == first);
  while (!reader.rest().empty()) {
    const Link link = Link::read(reader);
    require(link.first > links.back().first);
    links.push_back(link);
  }
  return links;
}

}  // namespace halftree::psi
