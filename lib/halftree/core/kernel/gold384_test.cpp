// The squaring kernel of each back end that runs here. That of `vaes` is in assembly.
#include "halftree/core/kernel/dispatch.hpp"
#include "testing/catch.hpp"
#include "testing/plain_gold.hpp"

namespace halftree::kernel {
namespace {

using namespace testing;
using arith::Gold384;

Gold384 root_of_minus_one() {
  for (uint64_t base = 2;; ++base) {
    const Gold384 root = plain::squared(plain::gold({{base}}, Gold384{}), 126);
    if (plain::squared(root, 1) == plain::modulus<Gold384>(1)) return root;
  }
}

// Elements at which carries run far: in the element, in its square, or in the result.
std::vector<Gold384> carry_edges() {
  constexpr uint64_t kGap = 33375;
  constexpr std::array<uint64_t, 8> kWords = {0,          1,     1ULL << 63, 0 - kGap,
                                              UINT32_MAX, ~1ULL, UINT64_MAX, UINT64_MAX / kGap};
  std::vector<Gold384> all;
  const auto add = [&](const Gold384& x) {
    for (const Gold384& step : {Gold384{}, Gold384::one(), plain::modulus<Gold384>(1)}) {
      all.push_back(plain::plus(x, step));
    }
  };
  SeededRandom random;
  for (size_t i = 0; i < 2000; ++i) {
    Gold384 x{};
    for (size_t j = 0; j < x.limbs.size(); ++j) {
      x.limbs[j] = i < 64 ? 0 - (i >> j & 1) : kWords[random.below(kWords.size())];
    }
    add(plain::plus(x, {}));
  }
  // The square of a run of ones has one too. And 2^192 * s gives s^2, or times the root, p - s^2.
  const Gold384 root = root_of_minus_one();
  for (unsigned high = 0; high < 384; ++high) {
    add(plain::two_to(high));
    add(plain::multiply_add(root, plain::two_to(high)));
    for (unsigned low = 0; high % 16 == 0 && low < high; low += 16) {
      const Gold384 run = plain::minus(plain::two_to(high), plain::two_to(low));
      add(run);
      add(plain::multiply_add(root, run));
    }
  }
  return all;
}

Gold384 montgomery_square(const Gold384& x) {
  static const auto kDivisor = plain::reduce<Gold384>(Buffer{1}, 384);
  return plain::multiply_add(plain::multiply_add(x, x), kDivisor);
}

TEST_CASE("The Gold field's squaring kernel agrees with OpenSSL", "[kernel]") {
  SeededRandom random;
  for (const auto& inputs : {random_elements<Gold384>(random, 2000), carry_edges()}) {
    std::vector<Gold384> expected = inputs;
    for (Gold384& x : expected) x = montgomery_square(x);
    for (const Kernels* kernels : supported()) {
      std::vector<Gold384> squares = inputs;
      kernels->square_gold384(squares[0].limbs.data(), squares.size(), 1);
      const size_t wrong = std::ranges::mismatch(squares, expected).in1 - squares.begin();
      CAPTURE(kernels->name, inputs[wrong % inputs.size()].limbs);
      CHECK(wrong == inputs.size());
    }
  }
}

TEST_CASE("The squaring kernel repeats, and keeps to its elements", "[kernel]") {
  SeededRandom random;
  const std::vector<Gold384> inputs = random_elements<Gold384>(random, 11);
  for (const size_t count : {0, 1, 7, 8, 9}) {
    for (const unsigned times : {0, 1, 2, 128}) {
      std::vector<Gold384> expected = inputs;
      for (size_t i = 0; i < count * times; ++i) {
        expected[1 + i % count] = montgomery_square(expected[1 + i % count]);
      }
      for (const Kernels* kernels : supported()) {
        CAPTURE(kernels->name, count, times);
        std::vector<Gold384> squares = inputs;
        kernels->square_gold384(squares[1].limbs.data(), count, times);
        CHECK(squares == expected);
      }
    }
  }
}

}  // namespace
}  // namespace halftree::kernel
