// References for the four fields: OpenSSL's integers, and GF(2^128) a bit at a time. They use the
// library's types only to hold bytes.
#pragma once

#include <array>
#include <vector>

#include "halftree/core/arith/prime_field.hpp"
#include "halftree/core/kernel/gf128.hpp"
#include "testing/random.hpp"

namespace halftree::testing {

template <class Field>
std::vector<Field> random_elements(SeededRandom& random, size_t count) {
  std::vector<Field> elements(count);
  for (Field& element : elements) {
    element = Field::from_pad(random.draw<std::array<uint8_t, Field::kPadBytes>>().data());
  }
  return elements;
}

namespace plain {

/// p - less, for a prime field.
template <class Field>
Field modulus(unsigned less = 0);

/// number / 2^halvings in a prime field, for a little-endian number of any length.
template <class Field>
Field reduce(Bytes number, int halvings = 0);

/// a * b + c.
///@{
template <class Field>
Field multiply_add(const Field& a, const Field& b, const Field& c = {});
kernel::Gf128 multiply_add(kernel::Gf128 a, kernel::Gf128 b, kernel::Gf128 c = {});
///@}

template <class Field>
Field plus(const Field& a, const Field& b) {
  return multiply_add(a, Field::one(), b);
}

template <class Field>
Field dot(const std::vector<Field>& a, const std::vector<Field>& b) {
  Field total{};
  for (size_t i = 0; i < a.size(); ++i) total = multiply_add(a[i], b[i], total);
  return total;
}

/// pi(pi(x) ^ tweak) ^ pi(x), where pi is AES under key ^ (tweak / 256).
Block tweakable_hash(Block key, Block x, uint64_t tweak);
Block tweakable_hash_v1(Block key, Block x, uint64_t tweak);

/// AES under `key` of `count` counters from `first`.
Blocks counter_stream(Block key, uint64_t first, size_t count);

}  // namespace plain
}  // namespace halftree::testing
