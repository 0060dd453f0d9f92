// The gadgets, on a circuit that checks each assertion in the clear.
#include "halftree/schemes/zk/circuit.hpp"

#include "testing/catch.hpp"
#include "testing/liar.hpp"
#include "testing/plain_gold.hpp"

namespace halftree::zk {
namespace {

using namespace testing;

class Clear final : public Circuit {
 public:
  explicit Clear(size_t degree) : degree_(degree) {}

  Wire random() override { return {random_elements<Field>(random_, 1)[0], {}}; }
  Field publish(const Field& value) override { return ++published, value; }
  Wire constant(const Field& value) override { return {value, {}}; }
  size_t degree() const override { return degree_; }

  void assert_product(std::span<const Wire> factors, const Wire& product) override {
    expects(factors.size() <= degree_, "a product is within the degree");
    Field total = Field::one();
    for (const Wire& factor : factors) total = plain::multiply_add(total, factor.value);
    if (total != product.value) ++failures;
  }

  void assert_power(const Wire& base, const Wire& power) override {
    if (plain::power(base.value, bytes_in(static_cast<uint16_t>(degree_))) != power.value) {
      ++failures;
    }
  }

  size_t published = 0;
  size_t failures = 0;

 private:
  size_t degree_;
  SeededRandom random_;
};

TEST_CASE("A commitment, a product and an equality have the values that they should", "[zk]") {
  Clear circuit(2);
  const Wire a = circuit.random();
  const Wire b = circuit.commit(plain::modulus<Field>(3));
  CHECK(b.value == plain::modulus<Field>(3));
  CHECK(circuit.multiply(a, b).value == plain::multiply_add(a.value, b.value));
  circuit.assert_equal(a + a - b * Field{{2}}, (a - b) * Field{{2}});
  CHECK(circuit.failures == 0);
  circuit.assert_equal(a, b);
  CHECK(circuit.failures == 1);
  Liar(circuit, {{0, Field::one()}}).multiply(a, b);
  CHECK(circuit.failures == 2);
}

TEST_CASE("A power is reached in steps, and each is asserted", "[zk]") {
  for (const unsigned step : {1, 2, 4, 8}) {
    for (const unsigned bits : {0U, step, 128U}) {
      CAPTURE(step, bits);
      Clear circuit(size_t{1} << step);
      const Wire base = circuit.random();
      CHECK(circuit.square_repeatedly(base, bits).value == plain::squared(base.value, bits));
      CHECK(circuit.published == bits / step);
      CHECK(circuit.failures == 0);
    }
    Clear circuit(size_t{1} << step);
    for (size_t lie = 0; lie < 4; ++lie) {
      Liar(circuit, {{lie, Field::one()}}).square_repeatedly(circuit.random(), 4 * step);
      CHECK(circuit.failures == lie + 1);
    }
  }
  CHECK_THROWS_AS(Clear(16).square_repeatedly({}, 6), std::logic_error);
}

size_t failures_below(size_t degree, const Field& number, unsigned bits, const Lies& lies = {}) {
  Clear circuit(degree);
  Liar(circuit, lies).assert_below({number, {}}, bits);
  return circuit.failures;
}

TEST_CASE("A bound holds for just the numbers below it", "[zk]") {
  SeededRandom random;
  for (const size_t degree : {2, 4, 8, 16, 256}) {
    for (const unsigned bits : {0, 1, 3, 4, 5, 63, 64, 65, 382, 383}) {
      CAPTURE(degree, bits);
      const Field bound = plain::two_to(bits);
      Field inside{};
      for (unsigned i = 0; i < bits; ++i) inside.limbs[i / 64] |= random.below(2) << i % 64;
      for (const Field& number : {Field{}, inside, plain::minus(bound, Field::one())}) {
        CHECK(failures_below(degree, number, bits) == 0);
      }
      for (const Field& number : {bound, plain::plus(bound, inside), plain::modulus<Field>(1)}) {
        CHECK(failures_below(degree, number, bits) == 1);
      }
    }
  }
  CHECK_THROWS_AS(failures_below(2, {}, 384), std::logic_error);
}

TEST_CASE("Digits that add up must still each be in range", "[zk]") {
  // Ten bits are digits of 4, 4 and 2.
  const Field minus_one = plain::modulus<Field>(1);
  CHECK(failures_below(16, {{1024}}, 10, {{0, {{16}}}}) == 1);
  CHECK(failures_below(16, {{64}}, 10, {{0, minus_one}, {1, {{16}}}}) == 1);
  CHECK(failures_below(16, {{4}}, 10, {{1, minus_one}, {2, {{4}}}}) == 1);
  CHECK(failures_below(16, {{3}}, 10, {{1, {{1}}}, {2, plain::modulus<Field>(4)}}) == 1);
}

}  // namespace
}  // namespace halftree::zk
