// The binary fields of levels 192 and 256, modulo x^192 + x^7 + x^2 + x + 1 and
// x^256 + x^10 + x^5 + x^2 + 1. Bit i is the coefficient of x^i. They are used as Gf128 is.
#pragma once

#include "halftree/core/base/node.hpp"
#include "halftree/core/kernel/gf128.hpp"

namespace halftree::kernel {

template <WideNode Node>
struct WideGf {
  static constexpr unsigned kBits = kLevelOf<Node>;
  static constexpr size_t kPadBytes = sizeof(Node);

  Node bits;

  static WideGf one() { return {small_node<Node>(1)}; }
  static WideGf from_pad(const uint8_t* pad) { return {load<Node>(pad)}; }
  static bool is_canonical() { return true; }

  WideGf operator+(const WideGf& other) const { return {bits ^ other.bits}; }
  WideGf operator-(const WideGf& other) const { return *this + other; }
  WideGf operator^(const WideGf& other) const { return *this + other; }
  WideGf operator*(const WideGf& other) const { return dot({this, 1}, {&other, 1}); }
  WideGf& operator+=(const WideGf& other) { return *this = *this + other; }
  WideGf operator&(uint64_t mask) const { return {bits & mask}; }
  bool operator==(const WideGf&) const = default;

  WideGf shifted() const {
    WideGf result{};
    auto carry = static_cast<uint64_t>(times_tail(bits.words.back() >> 63));
    for (size_t i = 0; i < kWords; ++i) {
      result.bits.words[i] = bits.words[i] << 1 ^ carry;
      carry = bits.words[i] >> 63;
    }
    return result;
  }

  static WideGf dot(std::span<const WideGf> a, std::span<const WideGf> b) {
    expects(a.size() == b.size(), "an inner product takes pairs");
    std::array<uint64_t, 2 * kWords> product{};
    active().carryless_dot(a.data(), b.data(), a.size(), kWords, product.data());
    for (size_t i = kWords; i-- > 0;) {
      const Uint128 folded = times_tail(product[kWords + i]);
      product[i] ^= static_cast<uint64_t>(folded);
      product[i + 1] ^= static_cast<uint64_t>(folded >> 64);
    }
    return from_pad(bytes_in(product).data());
  }

  static void multiply(std::span<WideGf> elements, std::span<const WideGf> factors) {
    for (size_t i = 0; i < elements.size(); ++i) elements[i] = elements[i] * factors[i];
  }

  class Sum {
   public:
    void add(const WideGf& term) { total_ ^= term.bits; }
    WideGf total() const { return {total_}; }

   private:
    Node total_{};
  };

 private:
  static constexpr size_t kWords = kBits / 64;

  // Times x^kBits, which the modulus makes short.
  static Uint128 times_tail(Uint128 a) {
    return kBits == 192 ? a << 7 ^ a << 2 ^ a << 1 ^ a : a << 10 ^ a << 5 ^ a << 2 ^ a;
  }
};

template <class Node>
struct GfFor {
  using Type = WideGf<Node>;
};

template <>
struct GfFor<Block> {
  using Type = Gf128;
};

/// The field whose elements are a level's nodes.
template <AnyNode Node>
using GfOf = typename GfFor<Node>::Type;

}  // namespace halftree::kernel
