// DPF and DCF keys without a dealer: "Half-Tree", Figures 10 to 13, in both layouts of
// fss/shape.hpp.
//
// Each party gives its XOR share of alpha and its additive share of beta. Semi-honest: a peer that
// cheats can spoil the keys, and learn of the points from what is then done with them. Only the
// shape and the number of keys leak. Time and addresses depend on those alone. Alpha is read from
// its top bit.
//
// The figures take the offset between the roots from the Delta of their COTs, so that one opened
// pair would read every key of a run. Here each party draws its own roots, and a level's share of
// the offset is one more product, which rides in the round before.
#pragma once

#include "halftree/core/base/setting.hpp"
#include "halftree/io/channel/session.hpp"
#include "halftree/schemes/fss/shape.hpp"

namespace halftree::dkg {

inline constexpr unsigned kMaxBits = 36;
inline constexpr size_t kMaxKeys = size_t{1} << 20;
inline constexpr unsigned kMaxWorkBits = 44;  ///< Of the points of all keys together.
inline constexpr uint64_t kMaxMemoryBytes = uint64_t{16} << 30;

/// Each party expands every tree whole, and holds all keys at once. Throws BadInput if that is past
/// the limits above.
void require_feasible(const fss::Shape& shape, uint64_t keys);

struct Batch {
  fss::KeyParameters parameters;
  SecretBytes keys;  ///< End to end.
};

/// Makes this party's key for each alpha and its element of `betas`. The parties must have agreed
/// on the shape and the count. After the set-up, any count takes bits + 3 rounds at most, and one
/// more outside characteristic 2. Progress is 0 before an input is first used, and then in nodes,
/// of which a tree has 2^(depth + 1) - 1.
Batch generate_keys(channel::Session& session, unsigned party, const Setting& setting,
                    const fss::Shape& shape, std::span<const Index> alphas, Bytes betas);

}  // namespace halftree::dkg
