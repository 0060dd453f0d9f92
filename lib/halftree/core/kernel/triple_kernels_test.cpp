#include "halftree/core/kernel/dispatch.hpp"
#include "testing/catch.hpp"
#include "testing/random.hpp"

namespace halftree::kernel {
namespace {

constexpr size_t kF4Lanes = 8 * sizeof(F4Row::low);

unsigned element(const F4Row& row, size_t lane) {
  return (row.low[lane / 8] >> lane % 8 & 1) + 2 * (row.high[lane / 8] >> lane % 8 & 1);
}

// 1, 2 and 3 are the powers of w.
unsigned times(unsigned a, unsigned b) { return a == 0 || b == 0 ? 0 : (a + b - 2) % 3 + 1; }

std::vector<F4Row> random_rows(size_t count, uint64_t seed) {
  std::vector<F4Row> rows(count);
  testing::SeededRandom(seed).fill(mutable_bytes_of(std::span(rows)));
  return rows;
}

TEST_CASE("rows multiply in F4") {
  const std::vector<F4Row> a = random_rows(2, 1);
  const std::vector<F4Row> b = random_rows(2, 2);
  std::vector<F4Row> product = a;
  active().f4_multiply(product.data(), b.data(), a.size());
  for (size_t i = 0; i < 2 * kF4Lanes; ++i) {
    REQUIRE(element(product[i % 2], i / 2) ==
            times(element(a[i % 2], i / 2), element(b[i % 2], i / 2)));
  }
}

TEST_CASE("the transform evaluates a polynomial at every power of w") {
  const size_t count = GENERATE(1, 3, 27);
  const std::vector<F4Row> coefficients = random_rows(count, 3);
  std::vector<F4Row> values = coefficients;
  active().f4_transform(values.data(), count);
  size_t wrong = 0;
  for (size_t i = 0; i < count * kF4Lanes; ++i) {
    const size_t point = i % count;
    unsigned sum = 0;
    for (size_t term = 0; term < count; ++term) {
      const size_t power = point * term + point / 3 * (term / 3) + point / 9 * (term / 9);
      sum ^= times(element(coefficients[term], i / count), power % 3 + 1);
    }
    if (sum != element(values[point], i / count)) ++wrong;
  }
  CHECK(wrong == 0);
}

}  // namespace
}  // namespace halftree::kernel
