// Montgomery's trick: many inverses for the price of one, and three products each.
#pragma once

#include <span>

#include "halftree/core/arith/prime_field.hpp"

namespace halftree::arith {

/// By Fermat's theorem, in constant time. Zero gives zero.
template <class Prime>
Residue<Prime> inverse(const Residue<Prime>& element) {
  auto exponent = Prime::kModulus;
  subtract_from(exponent, Limbs<1>{2});
  Residue<Prime> power = Residue<Prime>::one();
  for (unsigned bit = Prime::kBits; bit-- > 0;) {
    power = power.squared();
    if ((exponent[bit / 64] >> bit % 64 & 1) != 0) power = power * element;
  }
  return power;
}

/// Inverts each element in constant time, with one call of `invert`. Zeros stay, and spoil no
/// other. `prefixes` is as much scratch, and is left holding secrets.
template <class Field, class Inverse>
void invert_all(std::span<Field> elements, std::span<Field> prefixes, Inverse invert) {
  const Field one = Field::one();
  const auto factor = [&](const Field& element) {
    return ct::select(element.zero_mask(), one, element);
  };
  Field product = one;
  for (size_t i = 0; i < elements.size(); ++i) {
    prefixes[i] = product;
    product = product * factor(elements[i]);
  }
  product = invert(product);
  for (size_t i = elements.size(); i-- > 0;) {
    const Field element = elements[i];
    elements[i] = (product * prefixes[i]) & ~element.zero_mask();
    product = product * factor(element);
  }
}

}  // namespace halftree::arith
