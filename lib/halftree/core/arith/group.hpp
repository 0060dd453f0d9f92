// The output groups of function secret sharing, chosen at run time.
//
// An *element* is bytes() little-endian bytes; a `bit` has a byte to itself. A *vector* packs
// elements at bits() each, which differs from a row of elements only for `bit`. Operations work on
// whole vectors, so that choosing the group costs nothing per element. All are constant time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "halftree/core/arith/words.hpp"
#include "halftree/core/base/bytes.hpp"

namespace halftree::arith {

class Group {
 public:
  /// The values are those in files.
  enum class Family : uint8_t { bit = 0, ring = 1, bit_string = 2, modular = 3 };

  static constexpr unsigned kMaxBits = 4096;
  static constexpr size_t kMaxBytes = kMaxBits / 8;

  /// `size` is the modulus of a modular group, and the width in bits of any other. Throws BadInput
  /// if there is no such group.
  Group(Family family, uint64_t size);

  /// From `bit`, `u8` to `u128`, `xorN` or `mod:M`. Throws BadInput.
  static Group parse(std::string_view name);
  std::string name() const;

  Family family() const { return family_; }
  uint64_t size() const { return size_; }
  unsigned bits() const { return family_ == Family::modular ? 64 : static_cast<unsigned>(size_); }
  size_t bytes() const { return (bits() + 7) / 8; }
  size_t vector_bytes(size_t count) const { return ceil_div(count * bits(), 8); }

  /// How many uniform bits make one element.
  unsigned pad_bits() const { return family_ == Family::modular ? 128 : bits(); }
  /// Whether addition is XOR, so that every element is its own negative.
  bool is_binary() const { return family_ == Family::bit || family_ == Family::bit_string; }

  bool operator==(const Group&) const = default;

  /// Calls `action` with this group's type from words.hpp. Only bit strings have several words.
  template <class Action>
  void visit(Action&& action) const {
    if (family_ == Family::modular) return action(ModularWords{size_});
    if (family_ == Family::ring) {
      if (size_ == 8) return action(WrappingWords<uint8_t>{});
      if (size_ == 16) return action(WrappingWords<uint16_t>{});
      if (size_ == 32) return action(WrappingWords<uint32_t>{});
      if (size_ == 64) return action(WrappingWords<uint64_t>{});
      return action(WrappingWords<Uint128>{});
    }
    if (size_ % 64 == 0) return action(XorWords<uint64_t>{});
    return action(XorWords<uint8_t>{});
  }

  /// Whether each of a row of elements is in range.
  bool contains(Bytes elements) const;

  /// sums += terms, for two vectors, or two rows of elements, of one length.
  void add(MutableBytes sums, Bytes terms) const;

  /// sums -= terms, likewise.
  void subtract(MutableBytes sums, Bytes terms) const;

  /// Adds `count` places of the vector `terms` to as many of `sums`, each from a given place on.
  void add(MutableBytes sums, size_t first_sum, Bytes terms, size_t first_term, size_t count) const;

  /// Adds up `rows` rows of `length` places that start at place `first` of a vector. The total
  /// replaces the first row, and the other rows are spoiled.
  void fold(MutableBytes vector, size_t first, size_t rows, size_t length) const;

  /// Multiplies each of a row of elements by its factor: -1, 0 or 1.
  void scale(MutableBytes elements, std::span<const int8_t> factors) const;

  /// For each of a row of elements, writes a vector of vector_bytes(copies) filled with it.
  void repeat(Bytes elements, size_t copies, uint8_t* vectors) const;

  /// Writes each of a row of elements twice.
  void duplicate(Bytes elements, uint8_t* pairs) const;

 private:
  Family family_;
  uint64_t size_;
};

}  // namespace halftree::arith
