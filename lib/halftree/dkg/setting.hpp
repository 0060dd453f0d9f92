// How one party takes part in making keys without a dealer.
#pragma once

#include <functional>

#include "halftree/ot/base_ot.hpp"

namespace halftree::dkg {

struct Setting {
  unsigned party;  ///< 0 or 1.
  ot::BaseOt base_ot = ot::BaseOt::post_quantum;
  unsigned threads = 1;  ///< Neither messages nor results depend on it.

  /// Is called before an input is first used.
  std::function<void()> ready = [] {};
  /// Is told of the nodes that have been added up. A tree has 2^(depth + 1) - 1.
  std::function<void(uint64_t)> progress = [](uint64_t) {};
};

}  // namespace halftree::dkg
