#include "halftree/core/arith/prime_field.hpp"

#include "halftree/core/arith/inversion.hpp"
#include "testing/catch.hpp"
#include "testing/plain_gold.hpp"

namespace halftree::arith {
namespace {

using namespace testing;

// Every number of `kSize` limbs that are each zero or all ones.
template <size_t kSize>
std::vector<Limbs<kSize>> limb_patterns() {
  std::vector<Limbs<kSize>> patterns(size_t{1} << kSize);
  for (size_t i = 0; i < patterns.size(); ++i) {
    for (size_t j = 0; j < kSize; ++j) patterns[i][j] = 0 - (i >> j & 1);
  }
  return patterns;
}

// Elements at which carries run far, and some at random.
template <class Field>
std::vector<Field> samples() {
  SeededRandom random;
  std::vector<Field> all = random_elements<Field>(random, 24);
  for (const uint8_t small : {1, 2}) {
    all.push_back({{small}});
    all.push_back(plain::modulus<Field>(small));
    all.push_back(plain::reduce<Field>(Buffer{1}, small));
  }
  for (const auto& limbs : limb_patterns<Field::kLimbs>()) {
    all.push_back(plain::reduce<Field>(bytes_in(limbs)));
  }
  return all;
}

TEMPLATE_TEST_CASE("A prime field agrees with OpenSSL", "[arith]", P61, Gold384, BlsFr) {
  const std::vector<TestType> all = samples<TestType>();
  const auto minus_one = plain::modulus<TestType>(1);
  for (const TestType& a : all) {
    REQUIRE(a.shifted() == plain::plus(a, a));
    for (const TestType& b : all) {
      CAPTURE(a.limbs, b.limbs);
      REQUIRE(a + b == plain::plus(a, b));
      REQUIRE(a - b == plain::multiply_add(minus_one, b, a));
      REQUIRE(a * b == plain::multiply_add(a, b));
    }
  }
}

TEMPLATE_TEST_CASE("Squares agree with OpenSSL", "[arith]", P61, Gold384, BlsFr) {
  for (const TestType& a : samples<TestType>()) {
    CAPTURE(a.limbs);
    REQUIRE(a.squared() == plain::multiply_add(a, a));
    for (const unsigned times : {0, 1, 2, 9}) {
      REQUIRE(squared_repeatedly(a, times) == plain::squared(a, times));
    }
  }
  for (unsigned bits = 0; bits < TestType::kBits; ++bits) {
    CAPTURE(bits);
    TestType ones{};
    for (unsigned i = 0; i < bits; ++i) ones.limbs[i / 64] |= uint64_t{1} << i % 64;
    REQUIRE(ones.squared() == plain::multiply_add(ones, ones));
  }
}

TEMPLATE_TEST_CASE("Inverses are exact where carries run far", "[arith]", P61, Gold384, BlsFr) {
  for (const TestType& a : samples<TestType>()) {
    CAPTURE(a.limbs);
    const TestType b = inverse(a);
    REQUIRE(b.is_canonical());
    REQUIRE((a == TestType{} ? b == a : plain::multiply_add(a, b) == TestType::one()));
  }
}

TEMPLATE_TEST_CASE("Sums and inner products are exact up to the most terms", "[arith]", Mersenne61,
                   GoldPrime, BlsScalarPrime) {
  using Field = Residue<TestType>;
  const std::vector<Field> all = samples<Field>();
  const std::vector<Field> reversed(all.rbegin(), all.rend());
  CHECK(Field::dot(all, reversed) == plain::dot(all, reversed));
  CHECK(Field::dot({}, {}) == Field{});

  const auto largest = plain::modulus<Field>(1);
  const std::vector<Field> many(100'000, largest);
  CHECK(Field::dot(many, many) == Field{{many.size()}});
  typename Field::Sum sum;
  for (size_t i = 0; i < Field::kMaxTerms; ++i) sum.add(largest);
  CHECK(sum.total() == plain::modulus<Field>(Field::kMaxTerms));

  // Inner products this long would not fit in memory, so their totals are reduced directly.
  for (const uint64_t terms : {size_t{1}, size_t{11}, Field::kMaxTerms - 1, Field::kMaxTerms}) {
    for (const Field& a : all) {
      CAPTURE(terms, a.limbs);
      const Field expected = plain::multiply_add(a, Field{{terms}});
      const auto total = product(a.limbs, Limbs<1>{terms});
      REQUIRE(TestType::reduce_sum(total) == expected.limbs);
      REQUIRE(TestType::reduce_products(product(total, largest.limbs)) ==
              plain::multiply_add(expected, largest).limbs);
    }
  }
}

TEMPLATE_TEST_CASE("A pad becomes an element by its formula", "[arith]", P61, Gold384, BlsFr) {
  constexpr size_t kWords = TestType::kPadBytes / 8;
  std::vector<Limbs<kWords>> pads = limb_patterns<kWords>();
  SeededRandom random;
  for (int i = 0; i < 200; ++i) pads.push_back(random.draw<Limbs<kWords>>());
  for (const unsigned less : {0, 1}) {
    pads.push_back(arith::slice<kWords>(plain::modulus<TestType>(less).limbs));
  }
  for (const Limbs<kWords>& pad : pads) {
    CAPTURE(pad);
    auto expected = plain::reduce<TestType>(bytes_in(pad), std::same_as<TestType, BlsFr> ? 192 : 0);
    if constexpr (std::same_as<TestType, P61>) {
      expected = plain::reduce<P61>(bytes_in(Uint128{pad[0]} + pad[1] + pad[2]));
    }
    REQUIRE(TestType::from_pad(bytes_in(pad).data()) == expected);
  }
}

TEMPLATE_TEST_CASE("Only numbers below p are canonical", "[arith]", P61, Gold384, BlsFr) {
  auto number = plain::modulus<TestType>();
  CHECK(plain::modulus<TestType>(1).is_canonical());
  CHECK_FALSE(number.is_canonical());
  ++number.limbs[0];
  CHECK_FALSE(number.is_canonical());
  for (const auto& limbs : limb_patterns<TestType::kLimbs>()) {
    CAPTURE(limbs);
    CHECK(TestType{limbs}.is_canonical() ==
          (plain::reduce<TestType>(bytes_in(limbs)).limbs == limbs));
  }
}

}  // namespace
}  // namespace halftree::arith
