#include "halftree/schemes/psi/page.hpp"

#include "testing/catch.hpp"
#include "testing/encodings.hpp"

namespace halftree::psi {
namespace {

using namespace testing;

// A leaf, a bit at a time: the low bits of every gap, and then the rest of each in unary.
Buffer plain_leaf(const Tags& tags, unsigned width) {
  std::vector<bool> bits;
  for (size_t i = 1; i < tags.size(); ++i) {
    for (unsigned j = 0; j < width; ++j) bits.push_back(((tags[i] - tags[i - 1]) >> j & 1) != 0);
  }
  for (size_t i = 1; i < tags.size(); ++i) {
    bits.resize(bits.size() + static_cast<size_t>((tags[i] - tags[i - 1]) >> width));
    bits.push_back(true);
  }
  Buffer page(4 + ceil_div(bits.size(), 8));
  page[1] = static_cast<uint8_t>(width);
  store(&page[2], static_cast<uint16_t>(tags.size()));
  for (size_t i = 0; i < bits.size(); ++i) {
    if (bits[i]) flip_bit(page, 32 + i);
  }
  return page;
}

void check_leaf(Tags tags, unsigned tag_bits) {
  std::ranges::sort(tags);
  CAPTURE(tags.size(), tag_bits);
  unsigned width = 0;
  while (tags.size() > 1 && Tag{tags.size() - 1} << (width + 1) <= tags.back() - tags[0]) ++width;
  const Buffer page = write_leaf(tags);
  REQUIRE(page == plain_leaf(tags, width));
  REQUIRE(read_leaf(page, tags.empty() ? 0 : tags[0], tag_bits) == tags);
}

TEST_CASE("A leaf has the bytes that were worked out for it", "[psi][vectors]") {
  // The gaps are 4, 1 and 13: 00 10 10, and then 01 1 0001.
  CHECK(to_hex(write_leaf(Tags{5, 9, 10, 23})) == "000204009411");
  CHECK(to_hex(write_leaf(Tags{5})) == "00000100");
  CHECK(to_hex(write_leaf({})) == "00000000");
}

TEST_CASE("A leaf is the Rice code of its gaps, however they are spread", "[psi]") {
  SeededRandom random;
  for (const unsigned bits : {1, 8, 50, 64, 65, 66, 75, 90}) {
    for (const size_t count : {0, 1, 2, 3, 9, 1024}) check_leaf(random.points(bits, count), bits);
    const Tag last = last_index(bits);
    check_leaf({0, last}, bits);
    check_leaf(Tags(100, last), bits);
    // One gap is all that there is, and so has the longest unary part.
    Tags lopsided(1023, 0);
    lopsided.push_back(last);
    check_leaf(lopsided, bits);
  }
  check_leaf(random.points(66, UINT16_MAX), 66);
  CHECK_THROWS_AS(write_leaf(Tags(UINT16_MAX + 1)), std::logic_error);
}

TEST_CASE("A malformed leaf is refused", "[psi]") {
  const Tags tags = {5, 9, 10, 23};
  const Buffer page = write_leaf(tags);
  for (size_t size = 0; size < page.size(); ++size) {
    CHECK_THROWS_AS(read_leaf(slice(page, 0, size), 5, 50), BadInput);
  }
  for (const Buffer& bad : {
           from_hex("010204009411"),    // The level of an index.
           from_hex("00020400941100"),  // A spare byte.
           from_hex("000204009431"),    // A spare bit.
           from_hex("000204009401"),    // A gap without an end.
           from_hex("0002ffff9411"),    // More tags than bits.
           from_hex("00ff0200" + std::string(64, 'f')),
           from_hex("00010100"),  // A width without a gap.
           plain_leaf(tags, 1),
           plain_leaf(tags, 3),
       }) {
    CAPTURE(to_hex(bad));
    CHECK_THAT(refusal([&] { read_leaf(bad, 5, 50); }), says("malformed"));
  }
}

TEST_CASE("A leaf's tags stay within their bits", "[psi]") {
  const Tag last = last_index(50);
  const Buffer page = write_leaf(Tags{0, 18});
  CHECK(read_leaf(page, last - 18, 50) == Tags{last - 18, last});
  for (const Tag first : {last - 17, last + 1, ~Tag{0} - 5}) {
    CHECK_THROWS_AS(read_leaf(page, first, 50), BadInput);
  }
  CHECK_THROWS_AS(read_leaf(write_leaf(Tags{0}), last + 1, 50), BadInput);
  CHECK_THROWS_AS(read_leaf(write_leaf({}), 1, 50), BadInput);
}

TEST_CASE("A changed leaf is refused, or is the one code of other tags", "[psi]") {
  Tags tags = SeededRandom().points(12, 20);
  std::ranges::sort(tags);
  const Buffer page = write_leaf(tags);
  size_t accepted = 0;
  for (size_t bit = 0; bit < 8 * page.size(); ++bit) {
    for (size_t other = bit; other < std::min(bit + 3, 8 * page.size()); ++other) {
      Buffer changed = page;
      flip_bit(changed, bit);
      if (other != bit) flip_bit(changed, other);
      Tags read;
      if (refusal([&] { read = read_leaf(changed, tags[0], 50); }) != "(accepted)") continue;
      ++accepted;
      REQUIRE(write_leaf(read) == changed);
    }
  }
  CHECK(accepted > 0);
}

TEST_CASE("An index holds whole links, which ascend from its own first tag", "[psi]") {
  const crypto::Digest hash = hash_of_page(bytes_of("page"));
  const Link low{7, 0x0102030405060708, 0x0a0b0c0d, hash};
  const Link high{Tag{1} << 89, 1, 2, {}};
  CHECK(to_hex(write_index({&low, 1}, 3)) ==
        "0307" + std::string(30, '0') + "08070605040302010d0c0b0a" + to_hex(hash));

  const Buffer page = write_index(std::vector{low, high}, 2);
  CHECK(page.size() == 1 + 2 * Link::kBytes);
  CHECK(write_index(read_index(page, 7, 2), 2) == page);
  CHECK_THROWS_AS(read_index(page, 7, 1), BadInput);
  CHECK_THROWS_AS(read_index(page, 6, 2), BadInput);
  CHECK_THROWS_AS(read_index(write_index(std::vector{low, low}, 2), 7, 2), BadInput);
  CHECK_THROWS_AS(read_index(write_index(std::vector{high, low}, 2), high.first, 2), BadInput);
  for (size_t size = 0; size < page.size(); ++size) {
    if (size != 1 + Link::kBytes) CHECK_THROWS_AS(read_index(slice(page, 0, size), 7, 2), BadInput);
  }
}

}  // namespace
}  // namespace halftree::psi
