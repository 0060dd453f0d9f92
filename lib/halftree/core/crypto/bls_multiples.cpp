// Multiples in G1 from tables, in constant time: blst has none for a fixed base or for sums.
//
// A scalar is written in odd digits of w bits, from 1 - 2^w to 2^w - 1. No digit is zero, so every
// step adds a point, and a table holds only the positive ones. A look-up reads the whole table.
#include "halftree/core/base/pipeline.hpp"
#include "halftree/core/crypto/blst_points.hpp"
#include "halftree/core/kernel/dispatch.hpp"

namespace halftree::crypto::bls {
namespace {

template <unsigned kWidth>
class Digits {
 public:
  static constexpr size_t kCount = 256 / kWidth;
  static constexpr size_t kEntries = size_t{1} << (kWidth - 1);

  Digits() = default;

  // For odd k, let (k - 1) / 2 + 2^255 have the plain digits b. Then k has the digits
  // 2b + 1 - 2^w. Even k is -(r - k), and inverting each b negates its digit.
  explicit Digits(const Scalar& scalar) {
    const uint64_t even = ct::mask(~scalar.limbs[0] & 1);
    Scalar opposite{arith::BlsScalarPrime::kModulus};
    arith::subtract_from(opposite.limbs, scalar.limbs);
    const arith::Limbs<4> odd = ct::select(even, opposite, scalar).limbs;
    for (size_t i = 0; i < 4; ++i)
      plain_[i] = (odd[i] >> 1 | (i < 3 ? odd[i + 1] : 1) << 63) ^ even;
  }

  // Digit `place` times the point whose odd multiples are `table`.
  G1 look_up(size_t place, const G1* table) const {
    const uint64_t plain = plain_[place * kWidth / 64] >> place * kWidth % 64;
    const uint64_t negative = ct::mask(~plain >> (kWidth - 1) & 1);
    G1 point;
    kernel::active().select_point(table, kEntries, (plain ^ negative) % kEntries, &point);
    blst_fp_cneg(&raw(point)->y, &raw(point)->y, (negative & 1) != 0);
    return point;
  }

  // The table of each point: it times 1, 3, 5 and so on.
  static SecretVector<G1> tables_of(std::span<const Jacobian> points) {
    SecretVector<Jacobian> multiples(points.size() * kEntries);
    for (size_t i = 0; i < points.size(); ++i) {
      Jacobian twice;
      blst_p1_double(&twice, &points[i]);
      Jacobian* const table = &multiples[i * kEntries];
      table[0] = points[i];
      for (size_t j = 1; j < kEntries; ++j) blst_p1_add_or_double(&table[j], &table[j - 1], &twice);
    }
    SecretVector<G1> tables(multiples.size());
    to_affine(multiples, tables);
    return tables;
  }

  static auto of(std::span<const Scalar> scalars) {
    SecretVector<Digits> digits(scalars.size());
    for (size_t i = 0; i < scalars.size(); ++i) digits[i] = Digits(scalars[i]);
    return digits;
  }

  // Moves a sum up by one digit.
  static void shift(Jacobian& point) {
    for (unsigned i = 0; i < kWidth; ++i) blst_p1_double(&point, &point);
  }

 private:
  arith::Limbs<4> plain_{};
};

using WideDigits = Digits<8>;

// The generator has a table for each place, so its multiples take no doubling.
const G1* generator_table(size_t place) {
  static const SecretVector<G1> kTables = [] {
    std::array<Jacobian, WideDigits::kCount> bases{*blst_p1_generator()};
    for (size_t i = 1; i < bases.size(); ++i) WideDigits::shift(bases[i] = bases[i - 1]);
    return WideDigits::tables_of(bases);
  }();
  return &kTables[place * WideDigits::kEntries];
}

// Adds to each point its scalar's digits from place `first` on, times the generator.
void add_digits(std::span<const WideDigits> digits, size_t first, std::span<G1> points) {
  SecretVector<Jacobian> sums = to_jacobian(points);
  for (size_t place = first; place < WideDigits::kCount; ++place) {
    const G1* const table = generator_table(place);
    for (size_t i = 0; i < sums.size(); ++i) add_to(sums[i], digits[i].look_up(place, table));
  }
  to_affine(sums, points);
}

// points[i] += others[i], where no two have one x and none is the identity. All the slopes share
// one inverse, so a sum costs six products. `scratch` has two elements for each.
void add_apart(std::span<G1> points, std::span<const G1> others, std::span<blst_fp> scratch) {
  const std::span<blst_fp> runs = scratch.first(points.size());
  const std::span<blst_fp> prefixes = scratch.last(points.size());
  blst_fp product = blst_p1_generator()->z;  // One.
  for (size_t i = 0; i < points.size(); ++i) {
    blst_fp_sub(&runs[i], &raw(others[i])->x, &raw(points[i])->x);
    blst_fp_sub(&prefixes[i], &raw(others[i])->y, &raw(points[i])->y);
    blst_fp_mul(&prefixes[i], &prefixes[i], &product);
    blst_fp_mul(&product, &product, &runs[i]);
  }
  blst_fp_inverse(&product, &product);
  for (size_t i = points.size(); i-- > 0;) {
    auto& [x, y] = *raw(points[i]);
    const auto& [other_x, other_y] = *raw(others[i]);
    blst_fp& slope = prefixes[i];
    blst_fp_mul(&slope, &slope, &product);
    blst_fp_mul(&product, &product, &runs[i]);
    blst_fp_sqr(&y, &slope);
    blst_fp_sub(&x, &y, &x);
    blst_fp_sub(&x, &x, &other_x);
    blst_fp_sub(&y, &other_x, &x);
    blst_fp_mul(&y, &y, &slope);
    blst_fp_sub(&y, &y, &other_y);
  }
}

// Straus's method: the points share their doublings. `sum` starts as the identity.
void add_multiples(std::span<const G1> points, std::span<const Scalar> scalars, Jacobian& sum) {
  using Narrow = Digits<4>;
  const SecretVector<Narrow> digits = Narrow::of(scalars);
  const SecretVector<G1> tables = Narrow::tables_of(to_jacobian(points));
  for (size_t place = Narrow::kCount; place-- > 0;) {
    Narrow::shift(sum);
    for (size_t i = 0; i < points.size(); ++i) {
      add_to(sum, digits[i].look_up(place, &tables[i * Narrow::kEntries]));
    }
  }
}

}  // namespace

void generator_multiples(std::span<const Scalar> scalars, std::span<G1> points) {
  expects(scalars.size() == points.size(), "each scalar has a point");
  std::ranges::fill(points, G1{});
  add_digits(WideDigits::of(scalars), 0, points);
}

// The digits below a place add up to an odd number that is smaller than any term of that place. So
// sum and term differ, and are not opposite, until the last place, where they can wrap around r.
// That one takes the complete formulas.
void generator_multiples_in_bulk(std::span<const Scalar> scalars, std::span<G1> points) {
  expects(scalars.size() == points.size(), "each scalar has a point");
  const SecretVector<WideDigits> digits = WideDigits::of(scalars);
  SecretVector<G1> terms(points.size());
  SecretVector<blst_fp> scratch(2 * points.size());
  for (size_t place = 0; place + 1 < WideDigits::kCount; ++place) {
    const G1* const table = generator_table(place);
    const std::span<G1> found = place == 0 ? points : terms;
    for (size_t i = 0; i < found.size(); ++i) found[i] = digits[i].look_up(place, table);
    if (place > 0) add_apart(points, terms, scratch);
  }
  add_digits(digits, WideDigits::kCount - 1, points);
}

G1 sum_of_multiples(std::span<const G1> points, std::span<const Scalar> scalars, unsigned threads) {
  expects(points.size() == scalars.size(), "each point has a scalar");
  constexpr size_t kPointsPerSum = 86;  // Their tables take 64 KiB.
  SecretVector<Jacobian> sums(ceil_div(points.size(), kPointsPerSum));
  for_each_range(threads, points.size(), kPointsPerSum, [&](size_t first, size_t size) {
    add_multiples(points.subspan(first, size), scalars.subspan(first, size),
                  sums[first / kPointsPerSum]);
  });
  Secret<Jacobian> total;
  for (const Jacobian& sum : sums) blst_p1_add_or_double(&*total, &*total, &sum);
  return to_affine(*total);
}

}  // namespace halftree::crypto::bls
