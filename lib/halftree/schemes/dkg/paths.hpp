// Where the paths to shared points run: all that F_CW ("Improved Constructions for Distributed
// Multi-Point Functions", Figure 9) needs to know of them, from one circuit.
//
// Each node on a path owns a row of its level's table. The paper numbers those nodes from the left,
// which would take a sort. Here a node's row is the number of the first point under it, or its own
// place on the levels that have a row for every node. So points come in any order, and may repeat.
#pragma once

#include <vector>

#include "halftree/core/base/setting.hpp"
#include "halftree/io/channel/session.hpp"
#include "halftree/schemes/dkg/rows.hpp"
#include "halftree/schemes/fss/multi_shape.hpp"

namespace halftree::dkg {

/// All are shares, and go key by key, and in a key row by row.
struct Paths {
  struct Level {
    Rows used;  ///< Whether a node owns the row.
    /// For each side, the signs in which that node's child must differ: the bit of its own row if
    /// it is on a path, and otherwise none.
    std::vector<Rows> children;
  };

  std::vector<Level> levels;  ///< The last, that of the leaves, has no children.
  Rows members;               ///< For each row of the leaves and each point: whether it is there.
};

/// `alphas` has XOR shares of shape.points() points for each key.
Paths trace_paths(channel::Session& session, unsigned party, const Setting& setting,
                  const fss::MultiShape& shape, std::span<const Index> alphas);

}  // namespace halftree::dkg
