// GF(2^128), modulo x^128 + x^7 + x^2 + x + 1, where bit i of a block is the coefficient of x^i.
// It has the interface of arith::Residue, and is constant time but for operator==.
#pragma once

#include <span>

#include "halftree/core/base/bytes.hpp"
#include "halftree/core/base/constant_time.hpp"
#include "halftree/core/kernel/dispatch.hpp"

namespace halftree::kernel {

struct Gf128 {
  static constexpr unsigned kBits = 128;
  static constexpr size_t kPadBytes = sizeof(Block);

  Block bits;

  static Gf128 one() { return {{1, 0}}; }
  static Gf128 from_pad(const uint8_t* pad) { return {load<Block>(pad)}; }
  static bool is_canonical() { return true; }

  Gf128 operator+(const Gf128& other) const { return {bits ^ other.bits}; }
  Gf128 operator-(const Gf128& other) const { return *this + other; }
  Gf128 operator*(const Gf128& other) const { return dot({this, 1}, {&other, 1}); }
  Gf128& operator+=(const Gf128& other) { return *this = *this + other; }

  /// This times the base in which digits are read, here x.
  Gf128 shifted() const {
    return {{bits.low << 1 ^ (0x87 & ct::mask(bits.high >> 63)), bits.high << 1 | bits.low >> 63}};
  }

  Gf128 operator&(uint64_t mask) const { return {bits & mask}; }
  bool operator==(const Gf128&) const = default;

  static Gf128 dot(std::span<const Gf128> a, std::span<const Gf128> b) {
    expects(a.size() == b.size(), "an inner product takes pairs");
    return {active().gf128_dot(blocks(a).data(), blocks(b).data(), a.size())};
  }

  /// elements[i] *= factors[i].
  static void multiply(std::span<Gf128> elements, std::span<const Gf128> factors) {
    expects(elements.size() == factors.size(), "each element has a factor");
    active().gf128_multiply(reinterpret_cast<Block*>(elements.data()), blocks(factors).data(),
                            factors.size());
  }

  /// An element is its block, so arrays of one are arrays of the other.
  ///@{
  static std::span<const Block> blocks(std::span<const Gf128> elements) {
    return {reinterpret_cast<const Block*>(elements.data()), elements.size()};
  }
  static std::span<Gf128> elements(std::span<Block> blocks) {
    return {reinterpret_cast<Gf128*>(blocks.data()), blocks.size()};
  }
  ///@}
};

}  // namespace halftree::kernel
