#include "halftree/schemes/dkg/rows.hpp"

#include "halftree/core/base/constant_time.hpp"
#include "halftree/schemes/fss/converter.hpp"

namespace halftree::dkg {

using arith::Group;

Rows::Rows(const Group& group, size_t length, size_t count)
    : group_(group),
      length_(length),
      count_(count),
      row_bytes_(group.vector_bytes(length)),
      bytes_(count * row_bytes_) {}

Rows Rows::bits(size_t length, size_t count) { return {{Group::Family::bit, 1}, length, count}; }

Rows Rows::of(const Group& group, Bytes elements) {
  Rows rows(group, 1, elements.size() / group.bytes());
  copy_bytes(rows.bytes().data(), elements);
  return rows;
}

Rows Rows::bit_of_each(std::span<const Index> indices, unsigned position) {
  Rows rows = bits(1, indices.size());
  for (size_t i = 0; i < indices.size(); ++i)
    rows.bytes_[i] = static_cast<uint8_t>(bit_of(indices[i], position));
  return rows;
}

Rows Rows::copy() const {
  Rows copied(group_, length_, count_);
  copy_bytes(copied.bytes().data(), bytes());
  return copied;
}

Rows& Rows::operator+=(const Rows& other) {
  group_.add(bytes(), other.bytes());
  return *this;
}

Rows& Rows::operator-=(const Rows& other) {
  group_.subtract(bytes(), other.bytes());
  return *this;
}

Rows Rows::where(Bytes bits) const {
  expects(bits.size() == count_, "each row has a bit");
  Rows kept(group_, length_, count_);
  const uint8_t* from = bytes_.data();
  uint8_t* to = kept.bytes_.data();
  for (const size_t size = row_bytes_; const uint8_t bit : bits) {
    const auto mask = static_cast<uint8_t>(ct::mask(bit & 1));
    for (size_t j = 0; j < size; ++j) to[j] = from[j] & mask;
    from += size;
    to += size;
  }
  return kept;
}

Rows Rows::columns(size_t first, size_t length) const {
  Rows part(group_, length, count_);
  for (size_t i = 0; i < count_; ++i) group_.add(part[i], 0, (*this)[i], first, length);
  return part;
}

Rows Rows::beside(const Rows& right) const {
  Rows joined(group_, length_ + right.length_, count_);
  for (size_t i = 0; i < count_; ++i) {
    group_.add(joined[i], 0, (*this)[i], 0, length_);
    group_.add(joined[i], length_, right[i], 0, right.length_);
  }
  return joined;
}

Rows Rows::sums(size_t run) const {
  Rows totals(group_, length_, count_ / run);
  SecretBytes terms(run * row_bytes_);
  for (size_t i = 0; i < totals.count_; ++i) {
    copy_bytes(terms.data(), bytes().subspan(i * terms.size(), terms.size()));
    add_up(group_, terms, totals[i]);
  }
  return totals;
}

Rows Rows::pads(const Block& salt, std::span<const Block> seeds) const {
  constexpr size_t kTileRows = 64;
  fss::Converter converter = fss::Converter::for_rows(group_, length_);
  crypto::SaltedHashes hashes;
  Rows stretched(group_, length_, 0);
  stretched.bytes_.resize(seeds.size() * row_bytes_ + converter.overrun());
  stretched.count_ = seeds.size();
  for (size_t first = 0; first < seeds.size(); first += kTileRows) {
    const size_t count = std::min(kTileRows, seeds.size() - first);
    converter.rows(hashes.each(count, [&](size_t i) { return crypto::numbered(salt, first + i); }),
                   seeds.subspan(first, count), {}, stretched[first].data());
  }
  return stretched;
}

Rows Rows::random(crypto::Random& random) const {
  Rows drawn(group_, length_, count_);
  fss::draw_elements(group_, random, drawn.bytes());
  return drawn;
}

void add_up(const Group& group, MutableBytes rows, MutableBytes total) {
  const size_t size = total.size();
  for (size_t count = rows.size() / size; count > 1;) {
    const size_t moved = count / 2;
    count -= moved;
    group.add(rows.first(moved * size), rows.subspan(count * size, moved * size));
  }
  group.add(total, rows.first(size));
}

}  // namespace halftree::dkg
