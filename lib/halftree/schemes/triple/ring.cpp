#include "halftree/schemes/triple/ring.hpp"

#include <bit>

#include "halftree/core/base/bits.hpp"

namespace halftree::triple {

uint32_t add_trits(uint32_t a, uint32_t b, uint32_t times) {
  uint32_t sum = 0;
  for (uint32_t weight = 1; weight < power_of_three(10); weight *= 3, a /= 3, b /= 3)
    sum += (a + times * b) % 3 * weight;
  return sum;
}

uint8_t Foleage::variables_for(uint64_t count) {
  uint8_t variables = kMinVariables;
  while (variables < kMaxVariables && power_of_three(variables) < count) ++variables;
  return variables;
}

void Foleage::require_valid() const {
  if (polynomials < 2 || polynomials > 16 || weight < 3 || 81 % weight != 0 ||
      variables < kMinVariables || variables > kMaxVariables || scheme > fss::Scheme::big_state) {
    throw BadInput(
        "FOLEAGE takes c from 2 to 16, t of 3, 9, 27 or 81, 12 to 16 variables, and sum or "
        "big-state keys");
  }
}

fss::MultiShape Foleage::key_shape(uint16_t version) const {
  return {fss::Function::point,
          scheme,
          static_cast<unsigned>(std::bit_width(block_rows() - 1)),
          {arith::Group::Family::bit_string, 8 * sizeof(F4Row)},
          weight,
          version};
}

// In lane x it is w to the power e + <exponents, x>. The powers of w are 1, w and w + 1.
F4Row Term::lanes() const {
  Secret<std::array<uint8_t, kLanes>> powers;
  (*powers)[0] = number % 3;
  uint32_t exponents = number / 3;
  for (size_t known = 1; known < kLanes; known *= 3, exponents /= 3) {
    for (size_t x = known; x < 3 * known; ++x)
      (*powers)[x] = static_cast<uint8_t>(((*powers)[x - known] + exponents % 3) % 3);
  }
  F4Row row{};
  for (uint8_t& power : *powers) ++power;  // Now 1, 2 or 3, which is the element.
  pack_bits(*powers, row.low);
  for (uint8_t& element : *powers) element >>= 1;
  pack_bits(*powers, row.high);
  return row;
}

SecretVector<Term> draw_noise(const Foleage& ring, crypto::Random& random) {
  SecretVector<Term> noise(size_t{ring.polynomials} * ring.weight);
  for (Term& term : noise) {
    term.number = static_cast<uint32_t>(
        arith::ModularWords{Term::limit(ring)}.from_pad(random.draw<Uint128>()));
  }
  return noise;
}

std::array<size_t, 2> factors_of(const Foleage& ring, size_t key, size_t point) {
  const size_t pair = key / ring.weight;
  const uint32_t other_block =
      add_trits(static_cast<uint32_t>(key % ring.weight), static_cast<uint32_t>(point), 2);
  return {pair / ring.polynomials * ring.weight + point,
          pair % ring.polynomials * ring.weight + other_block};
}

}  // namespace halftree::triple
