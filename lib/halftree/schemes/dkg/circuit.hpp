// Boolean circuits on XOR shares, bit-sliced: the protocol of Goldreich, Micali and Wigderson, with
// Beaver's triples from silent COT.
//
// A wire is a row of bits, with a lane for each copy of the circuit. XOR is the sum of rows. A
// layer of AND gates takes one round, however many wires it has. Semi-honest, and constant time.
#pragma once

#include <functional>

#include "halftree/core/base/setting.hpp"
#include "halftree/io/channel/session.hpp"
#include "halftree/schemes/dkg/rows.hpp"

namespace halftree::dkg {

class Circuit {
 public:
  /// Calls `describe` twice: to count its gates, and then with triples for just that many. So it
  /// must not branch on a wire, and only its second results are good.
  static void run(channel::Session& session, unsigned party, const Setting& setting,
                  const std::function<void(Circuit&)>& describe);

  Rows conjunction(const Rows& x, const Rows& y);
  Rows negation(Rows x) const;

 private:
  explicit Circuit(unsigned party) : party_(party) {}

  unsigned party_;
  channel::Session* session_ = nullptr;  // Null while counting.
  std::array<SecretBytes, 3> triples_;
  size_t used_bytes_ = 0;
};

}  // namespace halftree::dkg
