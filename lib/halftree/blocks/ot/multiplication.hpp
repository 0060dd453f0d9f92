// Additive shares of products in a prime field, from OT: Gilboa's method, with the randomised
// encoding of "Threshold ECDSA from ECDSA Assumptions: The Multiparty Case".
//
// The sender picks its factor a. Each OT shares a * w for a random bit w of the receiver's, whose
// factor is then <g, w> for a random vector g. Each factor has bits of its own.
//
// A receiver that cheats learns nothing. A sender can put another a in any OT, and nothing here
// notices: the shares are then off by a sum that it knows only by guessing those bits. So the
// caller must check them, and the sender can learn c bits by passing with chance 2^-c. There are
// 129 more bits than a factor has, and g is shown only after the OTs. So over all outcomes, a
// factor stays within 2^-64 of uniform.
#pragma once

#include "halftree/blocks/ot/shielded.hpp"
#include "halftree/core/arith/prime_field.hpp"

namespace halftree::ot {

inline constexpr size_t kOtsPerProduct = arith::BlsFr::kBits + 129;

struct Products {
  SecretVector<arith::BlsFr> factors;  ///< The receiver's, which are random.
  SecretVector<arith::BlsFr> shares;
  Block challenge;  ///< The receiver drew it after the OTs, and both know it.
};

/// Each product spends kOtsPerProduct of `cots`, whose Delta gives away the sender's factors. These
/// throw CheckFailed. The sender's result has no factors.
///@{
Products send_products(channel::Session& session, const Cots<Block>& cots,
                       std::span<const arith::BlsFr> factors);
Products receive_products(channel::Session& session, const Cots<Block>& cots);
///@}

}  // namespace halftree::ot
