// A small honest run of every two-party protocol, for the constant-time check and the fuzzers. A
// party draws its secret inputs from its session's randomness.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "halftree/io/channel/session.hpp"

namespace halftree::testing {

/// Is shown a party's secret outputs.
using Keep = std::function<void(Bytes)>;

struct Protocol {
  std::string name;  ///< FAMILY/VARIANT.

  /// A client that can know its right answers throws std::logic_error if it accepts others.
  std::function<void(channel::Session&, unsigned party, const Keep&)> play;
};

/// The servers' keys and the prover's witness come from `secrets`.
std::vector<Protocol> every_protocol(crypto::Random& secrets);

}  // namespace halftree::testing
