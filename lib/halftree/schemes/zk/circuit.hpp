// Arithmetic statements over the field of the Gold OPRF, written once for prover and verifier.
//
// A statement is a function that calls a Circuit. Both parties run it, and it must make the same
// calls for both, so no value may steer it. The verifier's values are zeros, or are ignored.
#pragma once

#include <span>

#include "halftree/core/arith/prime_field.hpp"

namespace halftree::zk {

using Field = arith::Gold384;

/// A committed value. Sums and public multiples are free.
struct Wire {
  Field value;
  Field mac;  ///< For the verifier, the key. The two are equal just if the value is zero.

  Wire operator+(const Wire& other) const { return {value + other.value, mac + other.mac}; }
  Wire operator-(const Wire& other) const { return {value - other.value, mac - other.mac}; }
  Wire operator*(const Field& factor) const { return {value * factor, mac * factor}; }
};

class Circuit {
 public:
  Circuit() = default;
  Circuit(const Circuit&) = delete;
  Circuit& operator=(const Circuit&) = delete;
  virtual ~Circuit() = default;

  /// A value that the prover learns here. It is uniform, unless the prover cheats.
  virtual Wire random() = 0;

  /// Shows the verifier a value of the prover's, and returns it to both.
  virtual Field publish(const Field& value) = 0;

  virtual Wire constant(const Field& value) = 0;

  /// Asserts that the product of `factors`, at most the proof's degree of them, is `product`.
  virtual void assert_product(std::span<const Wire> factors, const Wire& product) = 0;

  /// Asserts that `power` is `base` to the proof's degree. This is far cheaper than as a product.
  virtual void assert_power(const Wire& base, const Wire& power) = 0;

  /// A power of two.
  virtual size_t degree() const = 0;

  Wire commit(const Field& value) {
    const Wire pad = random();
    return pad + constant(publish(value - pad.value));
  }

  void assert_equal(const Wire& a, const Wire& b) { assert_product({&a, 1}, b); }

  Wire multiply(const Wire& a, const Wire& b);

  /// Raises `base` to the power 2^bits, in steps of the degree, whose bits must divide `bits`.
  Wire square_repeatedly(Wire base, unsigned bits);

  /// Asserts that `wire` is below 2^bits, which is below the modulus.
  void assert_below(const Wire& wire, unsigned bits);
};

}  // namespace halftree::zk
