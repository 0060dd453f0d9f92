// Sums over a level of a shared tree: the black-box evaluation of "Half-Tree", section 3.2. Off the
// paths, the parties' nodes are equal. So when each adds up a function of all its nodes, only the
// paths' terms do not cancel.
//
// No level is stored. Each is grown again from the root, which costs no more than the level itself,
// and keeps memory from following the domain.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "halftree/core/base/setting.hpp"
#include "halftree/schemes/dkg/rows.hpp"

namespace halftree::dkg {

/// One thread's part.
class Summer {
 public:
  Summer() = default;
  Summer(const Summer&) = delete;
  Summer& operator=(const Summer&) = delete;
  virtual ~Summer() = default;

  /// Adds the terms of nodes `first` to `last` of one key to `sums`: that key's rows of each total.
  virtual void add(size_t key, Index first, Index last, std::span<const MutableBytes> sums) = 0;
};

/// Adds `level` of each of `keys` trees to `totals`, each of which has as many rows for every key.
void sum_level(const Setting& setting, size_t keys, unsigned level,
               const std::vector<Rows*>& totals,
               const std::function<std::unique_ptr<Summer>()>& make_summer);

}  // namespace halftree::dkg
