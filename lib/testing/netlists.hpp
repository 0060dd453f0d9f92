// Boolean circuits for tests. Bits take a byte each.
#pragma once

#include <string>

#include "halftree/schemes/zk/program.hpp"
#include "testing/random.hpp"

namespace halftree::testing {

struct GateCounts {
  uint32_t inputs;
  uint32_t ands;
  uint32_t xors;
  uint32_t outputs;
};

/// Any earlier wire may feed a gate or be an output, the constants too. Half are recent ones.
zk::Netlist random_netlist(SeededRandom& random, const GateCounts& counts);

/// From Bristol Fashion, under the name "circuit".
zk::Netlist netlist_from(const std::string& text);

Buffer random_bits(SeededRandom& random, size_t count);

/// All bits of a little-endian number, from the lowest.
Buffer bits_in(Bytes number);

namespace plain {

/// Takes the gates in order, and gives each a place of its own.
Buffer evaluate(const zk::Netlist& netlist, Bytes inputs);

}  // namespace plain
}  // namespace halftree::testing
