// The power-residue PRF of "Gold OPRF: Post-Quantum Oblivious Power-Residue PRF":
//
//   Gold(k, x) = (k + x)^g mod p,      g = 2^256 - 33375,      p = 2^128 * g + 1.
//
// All of this is constant time, and is fastest on eight elements or more.
#pragma once

#include <span>

#include "halftree/core/arith/prime_field.hpp"

namespace halftree::oprf {

using Field = arith::Gold384;

/// The 2^128th powers are what raising to g takes to 1. A random one so hides all of k + x but
/// Gold.
inline constexpr unsigned kMaskBits = 128;

void raise_to_g(std::span<Field> elements);
void raise_to_mask(std::span<Field> elements);

/// Replaces each x by Gold(key, x).
void evaluate_gold(const Field& key, std::span<Field> elements);

}  // namespace halftree::oprf
