// With p = 2^384 - G * 2^128 + 1, Montgomery's reduction of t takes six products. The m for which
// m * p = t mod 2^384 is t + m * G * 2^128, so each of its limbs follows from the one two below.
// Then (t - m * p) / 2^384 is the high half of that same sum, less m, and lies between -p and p.
//
// The elements take turns, so that the processor has several chains of carries to work on.
#include "halftree/core/kernel/gold384.hpp"

#include "halftree/core/arith/prime_field.hpp"

namespace halftree::kernel {
namespace {

using arith::GoldPrime;
using arith::Limbs;

constexpr size_t kLimbs = 6;

[[gnu::flatten]] void square_plain(uint64_t* element) {
  using namespace arith;
  auto* const bytes = reinterpret_cast<uint8_t*>(element);
  Limbs<12> t = square(load<Limbs<6>>(bytes));
  Uint128 column = 0;
#pragma GCC unroll 16
  for (size_t i = 2; i < t.size(); ++i) {
    column = (column >> 64) + t[i] + (i < 8 ? Uint128{t[i - 2]} * GoldPrime::kGap : 0);
    t[i] = static_cast<uint64_t>(column);
  }
  Limbs<6> result = slice<6, 6>(t);
  const uint64_t negative = ct::mask(subtract_from(result, slice<6>(t)));
  add_to(result, (Gold384{GoldPrime::kModulus} & negative).limbs);
  store(bytes, result);
}

#if defined(__x86_64__)

// Adds rdx times `factor` to the limbs `low` and `high`, along the two chains of carries.
#define ADD_PRODUCT(factor, low, high) \
  "mulx " factor ", %[lo], %[hi]; adcx %[lo], %[" #low "]; adox %[hi], %[" #high "];"

// The same, where `high` is a new limb, in which both chains end.
#define END_ROW(factor, low, high, zero)                      \
  "mulx " factor ", %[lo], %[" #high "]; adcx %[lo], %[" #low \
  "];"                                                        \
  "adox %[" #zero "], %[" #high "]; adcx %[" #zero "], %[" #high "];"

#define START_ROW(limb, zero) "mov " limb ", %%rdx; xor %k[" #zero "], %k[" #zero "];"
#define SQUARE(limb) "mov " limb ", %%rdx; mulx %%rdx, %[lo], %[hi];"
#define DOUBLE_AND_ADD(t, term) "adcx %[" #t "], %[" #t "]; adox %[" #term "], %[" #t "];"

// Registers run short, so t0 and t1 wait in the element, and t1's register then holds t11.
// NOLINTNEXTLINE(readability-non-const-parameter): the assembly writes it.
[[gnu::always_inline]] inline void square_adx(uint64_t* x) {
  // NOLINTNEXTLINE(*-isolate-declaration, *-init-variables)
  uint64_t t1, t2, t3, t4, t5, t6, t7, t8, t9, t10, lo, hi;
  // clang-format off
  asm volatile(
      // The products of two different limbs.
      "mov (%[x]), %%rdx; mulx 8(%[x]), %[t1], %[t2];"
      "mulx 16(%[x]), %[lo], %[t3]; add %[lo], %[t2];"
      "mulx 24(%[x]), %[lo], %[t4]; adc %[lo], %[t3];"
      "mulx 32(%[x]), %[lo], %[t5]; adc %[lo], %[t4];"
      "mulx 40(%[x]), %[lo], %[t6]; adc %[lo], %[t5]; adc $0, %[t6];"
      START_ROW("8(%[x])", t8)
      ADD_PRODUCT("16(%[x])", t3, t4)
      ADD_PRODUCT("24(%[x])", t4, t5)
      ADD_PRODUCT("32(%[x])", t5, t6)
      END_ROW("40(%[x])", t6, t7, t8)
      START_ROW("16(%[x])", t9)
      ADD_PRODUCT("24(%[x])", t5, t6)
      ADD_PRODUCT("32(%[x])", t6, t7)
      END_ROW("40(%[x])", t7, t8, t9)
      START_ROW("24(%[x])", t10)
      ADD_PRODUCT("32(%[x])", t7, t8)
      END_ROW("40(%[x])", t8, t9, t10)
      "mov 32(%[x]), %%rdx; mulx 40(%[x]), %[lo], %[t10]; add %[lo], %[t9]; adc $0, %[t10];"

      // Twice those, plus the squares.
      "xor %k[lo], %k[lo];"
      SQUARE("(%[x])") "mov %[lo], (%[x]);" DOUBLE_AND_ADD(t1, hi)
      SQUARE("8(%[x])") "mov %[t1], 8(%[x]);" DOUBLE_AND_ADD(t2, lo) DOUBLE_AND_ADD(t3, hi)
      SQUARE("16(%[x])") DOUBLE_AND_ADD(t4, lo) DOUBLE_AND_ADD(t5, hi)
      SQUARE("24(%[x])") DOUBLE_AND_ADD(t6, lo) DOUBLE_AND_ADD(t7, hi)
      SQUARE("32(%[x])") DOUBLE_AND_ADD(t8, lo) DOUBLE_AND_ADD(t9, hi)
      SQUARE("40(%[x])") DOUBLE_AND_ADD(t10, lo) "mov $0, %k[t1];" DOUBLE_AND_ADD(t1, hi)

      // Plus m * G * 2^128.
      START_ROW("%[gap]", lo)
      ADD_PRODUCT("(%[x])", t2, t3)
      ADD_PRODUCT("8(%[x])", t3, t4)
      ADD_PRODUCT("%[t2]", t4, t5)
      ADD_PRODUCT("%[t3]", t5, t6)
      ADD_PRODUCT("%[t4]", t6, t7)
      "mulx %[t5], %[lo], %[hi]; adcx %[lo], %[t7]; mov $0, %k[lo]; adox %[lo], %[hi];"
      "adc %[hi], %[t8]; adc %[lo], %[t9]; adc %[lo], %[t10]; adc %[lo], %[t1];"

      // Less m, and plus p if that is negative.
      "sub (%[x]), %[t6]; sbb 8(%[x]), %[t7]; sbb %[t2], %[t8];"
      "sbb %[t3], %[t9]; sbb %[t4], %[t10]; sbb %[t5], %[t1];"
      "mov %[lo], %[hi]; sbb %[lo], %[hi]; neg %%rdx; and %[hi], %%rdx; mov %[hi], %[t2]; neg %[t2];"
      "add %[t2], %[t6]; adc %[lo], %[t7]; adc %%rdx, %[t8];"
      "adc %[hi], %[t9]; adc %[hi], %[t10]; adc %[hi], %[t1];"
      "mov %[t6], (%[x]); mov %[t7], 8(%[x]); mov %[t8], 16(%[x]);"
      "mov %[t9], 24(%[x]); mov %[t10], 32(%[x]); mov %[t1], 40(%[x]);"
      : [t1] "=&r"(t1), [t2] "=&r"(t2), [t3] "=&r"(t3), [t4] "=&r"(t4), [t5] "=&r"(t5),
        [t6] "=&r"(t6), [t7] "=&r"(t7), [t8] "=&r"(t8), [t9] "=&r"(t9), [t10] "=&r"(t10),
        [lo] "=&r"(lo), [hi] "=&r"(hi)
      : [x] "r"(x), [gap] "i"(GoldPrime::kGap)
      : "rdx", "cc", "memory");
  // clang-format on
}

#endif

}  // namespace

void square_gold384_plain(uint64_t* elements, size_t count, unsigned times) {
  for (; times > 0; --times) {
    for (size_t i = 0; i < count; ++i) square_plain(elements + i * kLimbs);
  }
}

#if defined(__x86_64__)
void square_gold384_adx(uint64_t* elements, size_t count, unsigned times) {
  for (; times > 0; --times) {
    for (size_t i = 0; i < count; ++i) square_adx(elements + i * kLimbs);
  }
}
#endif

}  // namespace halftree::kernel
