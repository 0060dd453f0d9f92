// How a caller wants long work done. No result depends on any of it.
#pragma once

#include <cstdint>
#include <functional>

namespace halftree {

namespace ot {
enum class BaseOt : uint8_t { post_quantum, classical };
}

/// Is told of each batch of work, in the unit that the work names. It may throw, to stop the work.
using OnProgress = std::function<void(uint64_t)>;

struct Setting {
  ot::BaseOt base_ot = ot::BaseOt::post_quantum;  ///< For work with a peer, which gives the same.
  unsigned threads = 1;                           ///< No message depends on it.
  OnProgress progress = [](uint64_t /*units*/) {};
};

}  // namespace halftree
