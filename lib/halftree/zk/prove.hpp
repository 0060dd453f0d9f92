// Runs a proof over a silent VOLE that it makes as it goes, so that no more than a segment's
// correlations are ever held.
#pragma once

#include <vector>

#include "halftree/silent/extension.hpp"
#include "halftree/zk/proof.hpp"

namespace halftree::zk {

/// Segments of one shape.
struct Section {
  uint64_t segments;
  /// Segment i's statement. It is also run once to count, as segment 0 on zeros.
  std::function<void(Circuit&, uint64_t i)> statement;
  /// Comes after each, with a seed that followed its commitments.
  std::function<void(uint64_t i, const Block& challenge)> after{};
};

/// Returns the verifier's Delta, or zero to the prover. Throws CheckFailed.
Secret<Field> prove(channel::Session& session, bool is_prover, size_t degree,
                    const Setting& setting, const std::vector<Section>& sections);

}  // namespace halftree::zk
