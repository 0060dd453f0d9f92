#include "halftree/schemes/psi/vuf.hpp"

#include "halftree/core/base/declassify.hpp"

namespace halftree::psi {

namespace bls = crypto::bls;

G2 vuf_key_of(const Scalar& secret) { return bls::multiply_add({}, {}, secret); }

void evaluate_vuf(const Scalar& secret, std::span<const Scalar> inputs, std::span<G1> values) {
  SecretVector<Scalar> exponents(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) exponents[i] = secret + inputs[i];
  bls::invert(exponents);
  bls::generator_multiples_in_bulk(exponents, values);
}

// A value is right if e(F, pk) = e(g1 - F * x, g2). Under random weights, all share two pairings.
// The weights are drawn once the values are fixed, and are of no use to whoever then sees them.
bool verify_vuf(const G2& key, std::span<const Scalar> inputs, std::span<const G1> values,
                crypto::Random& random, unsigned threads) {
  expects(inputs.size() == values.size(), "each input has a value");
  std::vector<Block> weights(inputs.size());
  random.fill(mutable_bytes_of(std::span(weights)));
  SecretVector<Scalar> factors(inputs.size());
  Scalar total{};
  for (size_t i = 0; i < inputs.size(); ++i) {
    // The protocols let a server bring this about only where it knows that it does.
    if (ct::declassified(values[i].is_identity())) {
      if (!bls::multiply_add(key, Scalar::one(), inputs[i]).is_identity()) return false;
      continue;
    }
    const Scalar weight{{weights[i].low, weights[i].high}};
    factors[i] = Scalar{} - weight * inputs[i];
    total += weight;
  }

  G1 right = bls::g1_generator();
  bls::multiply({&right, 1}, {&total, 1});
  const G1 moved = bls::sum_of_multiples(values, factors, threads);
  bls::add({&right, 1}, {&moved, 1});
  return bls::pairings_equal(bls::weighted_sum_vartime(values, weights), key, right,
                             bls::g2_generator());
}

}  // namespace halftree::psi
