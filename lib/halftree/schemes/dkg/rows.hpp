// One party's additive shares of many vectors, all of one group and one length.
//
// A row is a vector as arith::Group packs it, in whole bytes. So a row of one `bit` has a byte to
// itself. The bits that pad a row mean nothing. All is constant time.
#pragma once

#include "halftree/core/arith/group.hpp"
#include "halftree/core/base/secret.hpp"
#include "halftree/core/crypto/ccr_hash.hpp"
#include "halftree/core/crypto/random.hpp"

namespace halftree::dkg {

class Rows {
 public:
  /// These are zeros.
  ///@{
  Rows(const arith::Group& group, size_t length, size_t count);
  static Rows bits(size_t length, size_t count);
  ///@}

  /// A row of one element for each of `elements`.
  static Rows of(const arith::Group& group, Bytes elements);

  /// Bit `position` of each of `indices`.
  static Rows bit_of_each(std::span<const Index> indices, unsigned position);

  const arith::Group& group() const { return group_; }
  size_t length() const { return length_; }
  size_t count() const { return count_; }
  size_t row_bytes() const { return row_bytes_; }

  MutableBytes bytes() { return MutableBytes(bytes_).first(count_ * row_bytes_); }
  Bytes bytes() const { return Bytes(bytes_).first(count_ * row_bytes_); }
  MutableBytes operator[](size_t i) { return bytes().subspan(i * row_bytes_, row_bytes_); }
  Bytes operator[](size_t i) const { return bytes().subspan(i * row_bytes_, row_bytes_); }

  /// Bit `place` of row i, and how to XOR a bit into it.
  ///@{
  uint8_t bit(size_t i, size_t place = 0) const {
    return bytes_[i * row_bytes_ + place / 8] >> place % 8 & 1;
  }
  void flip(size_t i, size_t place, uint8_t by) {
    bytes_[i * row_bytes_ + place / 8] ^= static_cast<uint8_t>(by << place % 8);
  }
  ///@}

  Rows copy() const;
  Rows& operator+=(const Rows& other);
  Rows& operator-=(const Rows& other);
  friend Rows operator+(const Rows& a, const Rows& b) { return std::move(a.copy() += b); }
  friend Rows operator-(const Rows& a, const Rows& b) { return std::move(a.copy() -= b); }

  /// These rows where `bits` has a 1, and zeros elsewhere.
  Rows where(Bytes bits) const;

  /// `length` elements of each row, from `first` on.
  Rows columns(size_t first, size_t length) const;

  /// Each row, followed by that of `right`.
  Rows beside(const Rows& right) const;

  /// The sum of each `run` rows.
  Rows sums(size_t run) const;

  /// `count` rows, of which number i is a copy of row source(i).
  template <class Source>
  Rows gather(size_t count, Source source) const {
    Rows gathered(group_, length_, count);
    for (size_t i = 0; i < count; ++i) copy_bytes(gathered[i].data(), (*this)[source(i)]);
    return gathered;
  }

  /// As many rows, of this shape, that are stretched from `seeds`, each under its own number of
  /// `salt`, or from fresh ones.
  ///@{
  Rows pads(const Block& salt, std::span<const Block> seeds) const;
  Rows random(crypto::Random& random) const;
  ///@}

 private:
  arith::Group group_;
  size_t length_;
  size_t count_;
  size_t row_bytes_;
  SecretBytes bytes_;
};

/// Adds all of `rows`, which it spoils, to the one row `total`.
void add_up(const arith::Group& group, MutableBytes rows, MutableBytes total);

}  // namespace halftree::dkg
