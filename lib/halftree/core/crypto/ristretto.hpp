// The prime-order group ristretto255 (RFC 9496), from libsodium. Points are held encoded, and must
// be canonical. Timing shows only whether a point is canonical or a product is the identity.
#pragma once

#include <cstddef>

#include "halftree/core/base/bytes.hpp"
#include "halftree/core/crypto/random.hpp"

namespace halftree::crypto::ristretto {

inline constexpr size_t kPointBytes = 32;
inline constexpr size_t kScalarBytes = 32;
inline constexpr size_t kUniformBytes = 64;

/// Whether these bytes are the one encoding of a point, which may be the identity.
bool is_canonical(Bytes point);
bool is_identity(Bytes point);

/// point += other, and point -= other.
void add(MutableBytes point, Bytes other);
void subtract(MutableBytes point, Bytes other);

/// Turns uniform bytes into a uniform point whose logarithm nobody knows.
void sample(Bytes uniform, MutableBytes point);

/// Draws 64 bytes, and reduces them to a scalar. `point` is that multiple of the generator.
void generate(Random& random, MutableBytes point, MutableBytes scalar);

/// product = scalar * point. Neither factor may be zero.
void multiply(Bytes scalar, Bytes point, MutableBytes product);

}  // namespace halftree::crypto::ristretto
