// How a seed holds rounds and trees: "Half-Tree", Appendix E.1. halftree-correlations(5) gives the
// bytes. A seed describes its own rounds, so it does not depend on how they were planned.
#pragma once

#include <algorithm>

#include "halftree/io/file/framed.hpp"
#include "halftree/schemes/silent/plan.hpp"
#include "halftree/schemes/silent/trees.hpp"

namespace halftree::silent {

/// The public keys of one round.
struct RoundKeys {
  Block hash_key;
  Block matrix_key;
};

/// In order: secret_bits, trees, depth, instances, next_secret, next_bases and outputs.
using RoundFields = std::array<uint32_t, 7>;

inline void write_round(file::FramedWriter& seed, const Round& round, const RoundKeys& keys) {
  const auto field = [](size_t value) { return static_cast<uint32_t>(value); };
  seed.write(RoundFields{round.set.secret_bits, round.set.trees, round.set.depth,
                         field(round.instances), field(round.next_secret), field(round.next_bases),
                         field(round.outputs)});
  seed.write(keys);
}

/// Reads the first part of what write_round wrote. Throws BadInput.
inline Round read_round(file::FramedReader& seed, unsigned level) {
  const RoundFields fields = seed.read<RoundFields>();
  const std::span<const lpn::Set> sets = lpn::sets_for(level);
  const auto set = std::ranges::find_if(sets, [&](const lpn::Set& known) {
    return known.secret_bits == fields[0] && known.trees == fields[1] && known.depth == fields[2];
  });
  if (set == sets.end()) throw BadInput("it uses an LPN set that this halftree does not know");
  const Round round{*set, fields[3], fields[4], fields[5], fields[6]};
  if ((round.instances != 1 && (level > 128 || round.instances != lpn::kMaxInstances)) ||
      round.outputs == 0 || round.size() > round.capacity() ||
      round.next_secret > lpn::kMaxInstances * sets.back().secret_size()) {
    throw BadInput("it describes an impossible round");
  }
  return round;
}

/// Calls `field` on each part of a tree that growing it needs, in the order of the file.
template <class Side, class AnyTree, class Action>
void for_each_field(AnyTree& tree, unsigned depth, Action field) {
  if constexpr (Side::kIsSender) {
    field(tree.offset);
    field(tree.pads[0]);
  } else {
    field(tree.alpha);
    for (unsigned i = 0; i < correlated_levels<Side>(depth); ++i) field(tree.sums[i]);
    if constexpr (Side::kOnPcggm) field(tree.last_sum);
    if constexpr (!Side::kIsCot) field(tree.value);
    if constexpr (!Side::kIsCot || Side::kOnPcggm) field(tree.mac);
  }
}

}  // namespace halftree::silent
