// The verifiable unpredictable function of Dodis and Yampolskiy, as in "Actively Secure Private Set
// Intersection in the Client-Server Setting", section 3.1, on BLS12-381:
//
//   pk = g2 * sk,      F(x) = g1 / (sk + x),      F(-sk) = the identity.
//
// With pk, anyone can verify a value, and each x has just one that verifies.
#pragma once

#include <span>

#include "halftree/core/crypto/bls12_381.hpp"
#include "halftree/core/crypto/random.hpp"

namespace halftree::psi {

using crypto::bls::G1;
using crypto::bls::G2;
using crypto::bls::Scalar;

G2 vuf_key_of(const Scalar& secret);

/// For the key's owner and its own inputs, in constant time. It is fastest on several hundred.
void evaluate_vuf(const Scalar& secret, std::span<const Scalar> inputs, std::span<G1> values);

/// Whether all values are right. It errs with chance 2^-128, and is constant time in the inputs.
bool verify_vuf(const G2& key, std::span<const Scalar> inputs, std::span<const G1> values,
                crypto::Random& random, unsigned threads = 1);

}  // namespace halftree::psi
