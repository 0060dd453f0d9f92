// The additive group of ML-KEM's public keys: vectors of polynomials mod q, in the encoding
// ByteEncode_12 of FIPS 203. A vector is any whole number of polynomials. All is constant time.
#pragma once

#include <cstddef>
#include <cstdint>

#include "halftree/core/base/bytes.hpp"

namespace halftree::crypto::ring {

inline constexpr uint16_t kModulus = 3329;
inline constexpr size_t kCoefficients = 256;
inline constexpr size_t kPolynomialBytes = kCoefficients * 12 / 8;

/// What `sample` reads for each polynomial: 336 candidates of 16 bits.
inline constexpr size_t kUniformBytes = 672;

/// Whether every coefficient is below q.
bool is_canonical(Bytes vector);

/// vector += other, and vector -= other. Both must be canonical.
void add(MutableBytes vector, Bytes other);
void subtract(MutableBytes vector, Bytes other);

/// Turns uniform bytes into a uniform vector by rejection sampling, without showing which
/// candidates were rejected.
///
/// A little-endian candidate x is rejected if x * q mod 2^16 is below 2^16 mod q. Otherwise it
/// gives floor(x * q / 2^16), and each residue comes from exactly 19 candidates. A polynomial takes
/// the first 256 that are accepted. There are fewer with probability below 2^-140, and the result
/// is then canonical all the same.
void sample(Bytes uniform, MutableBytes vector);

}  // namespace halftree::crypto::ring
