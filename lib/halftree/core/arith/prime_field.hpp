// The prime fields. An element is always its canonical residue in little-endian limbs, so it is its
// own form in files and on the wire. All of it is constant time, but for operator==.
//
// A prime gives its modulus, and three reductions that suit its form: `reduce_sum` for a sum of up
// to 2^24 elements, `reduce_products` for one of as many products, and `from_pad`, which takes
// kPadBytes uniform bytes to an element within 2^-128 of uniform.
#pragma once

#include <span>

#include "halftree/core/arith/limbs.hpp"
#include "halftree/core/base/bytes.hpp"

namespace halftree::arith {

/// p = 2^61 - 1, where 2^61 is 1.
struct Mersenne61 {
  static constexpr unsigned kBits = 61;
  static constexpr size_t kPadBytes = 24;
  static constexpr Limbs<1> kModulus = {(uint64_t{1} << 61) - 1};

  static uint64_t fold(uint64_t a) { return (a & kModulus[0]) + (a >> 61); }

  static Limbs<1> reduce_sum(const Limbs<2>& a) {
    return reduce_once<1>({fold(fold(a[0]) + 8 * a[1])}, 0, kModulus);
  }

  static Limbs<1> reduce_products(const Limbs<3>& a) {
    const uint64_t middle = (a[1] << 3 & kModulus[0]) + (a[1] >> 58);
    return reduce_sum({fold(a[0]) + middle + 64 * a[2], 0});
  }

  /// Each word is uniform but with chance 2^-61, so their sum is but with chance 2^-183.
  static Limbs<1> from_pad(const uint8_t* pad) {
    const auto words = load<Limbs<3>>(pad);
    return reduce_sum({fold(words[0]) + fold(words[1]) + fold(words[2]), 0});
  }
};

/// p = 2^384 - 33375 * 2^128 + 1, of the Gold OPRF. It fills its limbs, so every sum can carry.
struct GoldPrime {
  static constexpr unsigned kBits = 384;
  static constexpr size_t kPadBytes = 48;
  static constexpr uint64_t kGap = 33375;
  static constexpr Limbs<6> kModulus = {1, 0, 0 - kGap, ~0ULL, ~0ULL, ~0ULL};

  /// Replaces 2^384 by 33375 * 2^128 - 1, which takes off 240 bits for one product per limb.
  template <size_t kSize>
  static auto fold(const Limbs<kSize>& a) {
    const auto high = slice<kSize - 6, 6>(a);
    auto folded = slice<std::max<size_t>(kSize - 3, 7)>(slice<6>(a));
    add_to<2>(folded, product(high, Limbs<1>{kGap}));
    subtract_from(folded, high);
    return folded;
  }

  template <size_t kSize>
  static Limbs<6> reduce_sum(const Limbs<kSize>& a) {
    const Limbs<7> folded = fold(a);
    return reduce_once(slice<6>(folded), folded[6], kModulus);
  }

  static Limbs<6> reduce_products(const Limbs<13>& a) { return reduce_sum(fold(a)); }

  /// The modulus is within 2^-240 of 2^384.
  static Limbs<6> from_pad(const uint8_t* pad) {
    return reduce_once(load<Limbs<6>>(pad), 0, kModulus);
  }
  static Limbs<6> from_pads(const Limbs<7>& sum) { return reduce_sum(sum); }
};

/// The order of BLS12-381's groups.
struct BlsScalarPrime {
  static constexpr unsigned kBits = 255;
  static constexpr size_t kPadBytes = 48;
  static constexpr Limbs<4> kModulus = {0xffffffff00000001, 0x53bda402fffe5bfe, 0x3339d80809a1d805,
                                        0x73eda753299d7d48};

  /// Montgomery's reduction: a / 2^(64 kSteps), where that is below the modulus as a real number.
  template <size_t kSteps, size_t kSize>
  static Limbs<4> divide(const Limbs<kSize>& a) {
    if constexpr (kSteps == 0) {
      return reduce_once(slice<4>(a), 0, kModulus);
    } else {
      constexpr uint64_t kNegatedInverse = 0xfffffffeffffffff;
      static_assert(kModulus[0] * kNegatedInverse + 1 == 0);
      auto sum = slice<4 + kSteps>(a);
      add_to(sum, product(kModulus, Limbs<1>{a[0] * kNegatedInverse}));
      return divide<kSteps - 1>(slice<3 + kSteps, 1>(sum));
    }
  }

  /// The top 63 bits give the quotient, or one less.
  static Limbs<4> reduce_sum(Limbs<5> a) {
    constexpr auto kReciprocal = static_cast<uint64_t>((Uint128{1} << 103) / (kModulus[3] + 1));
    const uint64_t top = a[4] << 39 | a[3] >> 25;
    const auto quotient = static_cast<uint64_t>(Uint128{top} * kReciprocal >> 78);
    subtract_from(a, product(kModulus, Limbs<1>{quotient}));
    return reduce_once(slice<4>(a), 0, kModulus);
  }

  static Limbs<4> reduce_products(const Limbs<9>& a) {
    constexpr Limbs<4> kUndo = [] {  // 2^576, which undoes both divisions.
      Limbs<4> power = {1};
      for (unsigned i = 0; i < 576; ++i) {
        add_to(power, Limbs<4>(power));
        if (Limbs<4> less = power; subtract_from(less, kModulus) == 0) power = less;
      }
      return power;
    }();
    return divide<4>(product(divide<5>(a), kUndo));
  }

  /// pad / 2^192, which is as near uniform as the remainder: within 2^-129.
  static Limbs<4> from_pad(const uint8_t* pad) { return divide<3>(load<Limbs<6>>(pad)); }
  static Limbs<4> from_pads(const Limbs<7>& sum) { return divide<3>(sum); }
};

template <class Prime>
struct Residue {
  static constexpr size_t kLimbs = Prime::kModulus.size();
  static constexpr unsigned kBits = Prime::kBits;
  static constexpr size_t kPadBytes = Prime::kPadBytes;
  static constexpr size_t kMaxTerms = size_t{1} << 24;

  Limbs<kLimbs> limbs;

  static Residue one() { return {{1}}; }
  static Residue from_pad(const uint8_t* pad) { return {Prime::from_pad(pad)}; }

  /// Whether bytes from outside are an element.
  bool is_canonical() const {
    Limbs<kLimbs> less = limbs;
    return subtract_from(less, Prime::kModulus) == 1;
  }

  /// All ones for zero, and otherwise all zeros.
  uint64_t zero_mask() const {
    uint64_t any = 0;
    for (const uint64_t limb : limbs) any |= limb;
    return ct::mask((~any & (any - 1)) >> 63);
  }

  Residue operator+(const Residue& other) const {
    Limbs<kLimbs> sum = limbs;
    const uint64_t carry = add_to(sum, other.limbs);
    return {reduce_once(sum, carry, Prime::kModulus)};
  }

  Residue operator-(const Residue& other) const {
    Limbs<kLimbs> difference = limbs;
    const uint64_t negative = ct::mask(subtract_from(difference, other.limbs));
    add_to(difference, (Residue{Prime::kModulus} & negative).limbs);
    return {difference};
  }

  Residue operator*(const Residue& other) const {
    return {Prime::reduce_products(slice<2 * kLimbs + 1>(product(limbs, other.limbs)))};
  }

  Residue squared() const { return {Prime::reduce_products(slice<2 * kLimbs + 1>(square(limbs)))}; }

  Residue& operator+=(const Residue& other) { return *this = *this + other; }

  /// This times the base in which digits are read, here 2.
  Residue shifted() const { return *this + *this; }

  /// This under a mask of all ones or all zeros.
  Residue operator&(uint64_t mask) const {
    Residue masked = *this;
    for (uint64_t& limb : masked.limbs) limb &= mask;
    return masked;
  }

  /// Of the limbs' bits, for ct::select.
  Residue operator^(const Residue& other) const {
    Residue mixed = *this;
    for (size_t i = 0; i < kLimbs; ++i) mixed.limbs[i] ^= other.limbs[i];
    return mixed;
  }

  bool operator==(const Residue&) const = default;

  /// Adds up to kMaxTerms elements, and reduces once.
  class Sum {
   public:
    void add(const Residue& term) { sum_.add(term.limbs); }
    Residue total() const { return {Prime::reduce_sum(sum_.total())}; }

   private:
    LimbSum<kLimbs> sum_;
  };

  /// The inner product of up to kMaxTerms pairs, reduced once.
  static Residue dot(std::span<const Residue> a, std::span<const Residue> b) {
    expects(a.size() == b.size() && a.size() <= kMaxTerms, "an inner product has up to 2^24 pairs");
    LimbSum<2 * kLimbs> sum;
    for (size_t i = 0; i < a.size(); ++i) sum.add(product(a[i].limbs, b[i].limbs));
    return {Prime::reduce_products(sum.total())};
  }
};

/// Up to 2^24 pads of a wide prime, added as integers. `from_pad` is linear, so one reduction then
/// gives the sum of their elements.
struct PadSum {
  static constexpr size_t kPadBytes = 48;

  Limbs<7> limbs;

  static PadSum from_pad(const uint8_t* pad) { return {slice<7>(load<Limbs<6>>(pad))}; }

  PadSum& operator+=(const PadSum& other) {
    add_to(limbs, other.limbs);
    return *this;
  }
  PadSum operator+(PadSum other) const { return other += *this; }

  template <class Prime>
    requires(Prime::kPadBytes == kPadBytes)
  void reduce_into(Residue<Prime>& element) const {
    element = {Prime::from_pads(limbs)};
  }
};

/// `element` to the power 2^times.
template <class Prime>
Residue<Prime> squared_repeatedly(Residue<Prime> element, unsigned times) {
  for (; times > 0; --times) element = element.squared();
  return element;
}

using P61 = Residue<Mersenne61>;
using Gold384 = Residue<GoldPrime>;
using BlsFr = Residue<BlsScalarPrime>;

}  // namespace halftree::arith
