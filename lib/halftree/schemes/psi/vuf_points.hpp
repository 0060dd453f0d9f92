// The steps in which the two oblivious protocols end alike. Those of a client throw CheckFailed.
#pragma once

#include "halftree/io/channel/channel.hpp"
#include "halftree/schemes/psi/vuf.hpp"

namespace halftree::psi {

/// Sends g1 times each, by the complete formulas.
void send_generator_multiples(channel::Channel& channel, std::span<const Scalar> scalars);

/// They must lie in the subgroup: F plus a point of small order would pass the pairing check, and
/// give another tag.
SecretVector<G1> receive_points(channel::Channel& channel, size_t count, unsigned threads);

void require_verified(const G2& key, std::span<const Scalar> inputs, std::span<const G1> values,
                      crypto::Random& random, unsigned threads);

[[noreturn]] void throw_wrong_key();

}  // namespace halftree::psi
