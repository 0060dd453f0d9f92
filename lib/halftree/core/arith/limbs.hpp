// Unsigned integers of a fixed number of 64-bit limbs, the lowest first. All of it is constant
// time.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "halftree/core/base/block.hpp"
#include "halftree/core/base/constant_time.hpp"

namespace halftree::arith {

template <size_t kSize>
using Limbs = std::array<uint64_t, kSize>;

// GCC 12 chains ADC and SBB only from these built-ins. Both are baseline x86-64.

/// a += b + carry. Returns the next carry.
[[gnu::always_inline]] constexpr uint8_t add_limb(uint64_t& a, uint64_t b, uint8_t carry) {
#if defined(__x86_64__) && !defined(__clang__)
  if (!std::is_constant_evaluated()) {
    unsigned long long sum = 0;
    carry = __builtin_ia32_addcarryx_u64(carry, a, b, &sum);
    a = sum;
    return carry;
  }
#endif
  const Uint128 sum = Uint128{a} + b + carry;
  a = static_cast<uint64_t>(sum);
  return static_cast<uint8_t>(sum >> 64);
}

/// a -= b + borrow. Returns the next borrow.
[[gnu::always_inline]] constexpr uint8_t subtract_limb(uint64_t& a, uint64_t b, uint8_t borrow) {
#if defined(__x86_64__) && !defined(__clang__)
  if (!std::is_constant_evaluated()) {
    unsigned long long difference = 0;
    borrow = __builtin_ia32_sbb_u64(borrow, a, b, &difference);
    a = difference;
    return borrow;
  }
#endif
  const Uint128 difference = Uint128{a} - b - borrow;
  a = static_cast<uint64_t>(difference);
  return static_cast<uint8_t>(difference >> 64) & 1;
}

/// `kSize` limbs of `a` from limb `kFrom` on, padded with zeros.
template <size_t kSize, size_t kFrom = 0, size_t kOld>
constexpr Limbs<kSize> slice(const Limbs<kOld>& a) {
  Limbs<kSize> part{};
  for (size_t i = 0; i < std::min(kSize, kOld - kFrom); ++i) part[i] = a[kFrom + i];
  return part;
}

/// a += b * 2^(64 kShift). Returns the carry.
template <size_t kShift = 0, size_t kSize, size_t kOther>
[[gnu::always_inline]] constexpr uint64_t add_to(Limbs<kSize>& a, const Limbs<kOther>& b) {
  static_assert(kShift + kOther <= kSize);
  uint8_t carry = 0;
#pragma GCC unroll 16
  for (size_t i = 0; i < kSize - kShift; ++i)
    carry = add_limb(a[kShift + i], i < kOther ? b[i] : 0, carry);
  return carry;
}

/// a -= b. Returns the borrow.
template <size_t kSize, size_t kOther>
[[gnu::always_inline]] constexpr uint64_t subtract_from(Limbs<kSize>& a, const Limbs<kOther>& b) {
  static_assert(kOther <= kSize);
  uint8_t borrow = 0;
#pragma GCC unroll 16
  for (size_t i = 0; i < kSize; ++i) borrow = subtract_limb(a[i], i < kOther ? b[i] : 0, borrow);
  return borrow;
}

template <size_t kSize, size_t kOther>
constexpr Limbs<kSize + kOther> product(const Limbs<kSize>& a, const Limbs<kOther>& b) {
  Limbs<kSize + kOther> result{};
#pragma GCC unroll 16
  for (size_t j = 0; j < kOther; ++j) {
    uint64_t carry = 0;
#pragma GCC unroll 16
    for (size_t i = 0; i < kSize; ++i) {
      const Uint128 column = Uint128{a[i]} * b[j] + result[i + j] + carry;
      result[i + j] = static_cast<uint64_t>(column);
      carry = static_cast<uint64_t>(column >> 64);
    }
    result[kSize + j] = carry;
  }
  return result;
}

/// As a product with itself, in little over half the multiplications.
template <size_t kSize>
[[gnu::always_inline]] inline Limbs<2 * kSize> square(const Limbs<kSize>& a) {
  Limbs<2 * kSize> result{};
  Limbs<2 * kSize> diagonal{};
  Limbs<3> column{};
  const auto limbs_of = [](Uint128 wide) {
    return Limbs<2>{static_cast<uint64_t>(wide), static_cast<uint64_t>(wide >> 64)};
  };
#pragma GCC unroll 16
  for (size_t k = 1; k < 2 * kSize - 1; ++k) {
#pragma GCC unroll 16
    for (size_t i = 0; i < kSize; ++i) {
      if (2 * i < k && k - i < kSize) add_to(column, limbs_of(Uint128{a[i]} * a[k - i]));
    }
    result[k] = column[0];
    column = {column[1], column[2], 0};
  }
#pragma GCC unroll 16
  for (size_t i = 0; i < kSize; ++i) {
    const Limbs<2> own = limbs_of(Uint128{a[i]} * a[i]);
    diagonal[2 * i] = own[0];
    diagonal[2 * i + 1] = own[1];
  }
  add_to(result, Limbs<2 * kSize>(result));
  add_to(result, diagonal);
  return result;
}

/// a mod `modulus`, where a + carry * 2^(64 kSize) is below twice that.
template <size_t kSize>
[[gnu::always_inline]] inline Limbs<kSize> reduce_once(Limbs<kSize> a, uint64_t carry,
                                                       const Limbs<kSize>& modulus) {
  Limbs<kSize> less = a;
  const uint64_t keep = ct::mask(subtract_from(less, modulus) & ~carry);
  // Opaque, too, so that limbs are not stored one by one and then loaded as a vector, which stalls.
#pragma GCC unroll 16
  for (size_t i = 0; i < kSize; ++i) a[i] = ct::opaque(ct::select(keep, a[i], less[i]));
  return a;
}

/// A sum of up to 2^64 integers.
template <size_t kSize>
class LimbSum {
 public:
  [[gnu::always_inline]] void add(const Limbs<kSize>& term) { add_to(total_, term); }
  const Limbs<kSize + 1>& total() const { return total_; }

 private:
  Limbs<kSize + 1> total_{};
};

}  // namespace halftree::arith
