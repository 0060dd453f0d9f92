#include "halftree/schemes/zk/polynomial_check.hpp"

#include "testing/catch.hpp"
#include "testing/plain_field.hpp"

namespace halftree::zk {
namespace {

using namespace testing;

// Both sides of a check. A constraint is just a polynomial, which is true if its top term is zero.
template <class F>
struct Checks {
  explicit Checks(size_t degree) : prover(degree), verifier(degree, delta) {}

  F at_x(const std::vector<F>& coefficients) const {
    F total{};
    for (size_t i = coefficients.size(); i-- > 0;) {
      total = plain::multiply_add(total, F{} - delta, coefficients[i]);
    }
    return total;
  }

  void add(std::vector<F> coefficients, const F& top = {}) {
    prover.add(coefficients);
    coefficients.push_back(top);
    verifier.add(coefficients.size() - 1, at_x(coefficients));
  }

  void mask(const std::vector<F>& values, const std::vector<F>& keys) {
    for (size_t i = 0; i < values.size(); ++i) {
      prover.add_mask(i, values[i], plain::multiply_add(values[i], delta, keys[i]));
      verifier.add_mask(i, keys[i]);
    }
  }

  std::vector<F> draw(size_t count) { return random_elements<F>(random, count); }
  std::vector<F> proof() const {
    return {prover.coefficients().begin(), prover.coefficients().end()};
  }

  SeededRandom random;
  F delta = draw(1)[0];
  ProverCheck<F> prover;
  VerifierCheck<F> verifier;
};

TEMPLATE_TEST_CASE("The polynomial check passes true constraints of any degree, and no false one",
                   "[zk]", arith::Gold384, kernel::Gf128) {
  for (const size_t degree : {1, 2, 3, 16}) {
    // There is no constraint of degree 0, so then none is false.
    for (size_t false_degree = 0; false_degree <= degree; ++false_degree) {
      CAPTURE(degree, false_degree);
      Checks<TestType> checks(degree);
      for (size_t d = 1; d <= degree; ++d) {
        checks.add(checks.draw(d), d == false_degree ? TestType::one() : TestType{});
      }
      const std::vector<TestType> values = checks.draw(degree - 1);
      checks.mask(values, checks.draw(degree - 1));
      CHECK(checks.verifier.accepts(checks.proof()) == (false_degree == 0));
    }
  }
}

TEMPLATE_TEST_CASE("Every coefficient counts in the polynomial check", "[zk]", arith::Gold384,
                   kernel::Gf128) {
  constexpr size_t kDegree = 5;
  Checks<TestType> checks(kDegree);
  CHECK(checks.verifier.accepts(checks.proof()));
  checks.add(checks.draw(kDegree));
  CHECK(checks.verifier.accepts(checks.proof()));
  for (size_t i = 0; i < kDegree; ++i) {
    std::vector<TestType> proof = checks.proof();
    proof[i] += TestType::one();
    CHECK_FALSE(checks.verifier.accepts(proof));
  }
  CHECK_THROWS_AS(checks.verifier.accepts(checks.draw(kDegree + 1)), std::logic_error);
  CHECK_THROWS_AS(checks.prover.add(checks.draw(kDegree + 1)), std::logic_error);
  CHECK_THROWS_AS(checks.prover.add_mask(kDegree - 1, {}, {}), std::logic_error);
}

// The masks' values are uniform, whatever their keys. So the proof is too, among those that pass.
TEMPLATE_TEST_CASE("Under the same keys, some masks give any proof that passes", "[zk]",
                   arith::Gold384, kernel::Gf128) {
  for (const size_t degree : {2, 3, 16}) {
    CAPTURE(degree);
    Checks<TestType> bare(degree);
    const std::vector<TestType> constraint = bare.draw(degree);
    const std::vector<TestType> keys = bare.draw(degree - 1);
    bare.add(constraint);
    bare.mask(std::vector<TestType>(degree - 1), keys);

    // The verifier can make this by itself.
    std::vector<TestType> simulated = bare.draw(degree);
    simulated[0] += bare.at_x(bare.proof()) - bare.at_x(simulated);
    REQUIRE(bare.verifier.accepts(simulated));

    std::vector<TestType> values(degree - 1);
    TestType above{};
    for (size_t i = degree - 1; i > 0; --i) {
      above = values[i - 1] = simulated[i] - bare.proof()[i] - above * bare.delta;
    }
    Checks<TestType> masked(degree);
    masked.add(constraint);
    masked.mask(values, keys);
    CHECK(masked.proof() == simulated);
  }
}

}  // namespace
}  // namespace halftree::zk
