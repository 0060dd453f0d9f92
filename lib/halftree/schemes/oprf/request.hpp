// What an OPRF client and its server say to each other around the two phases. The server shows its
// public key, and then serves requests until the client is done.
#pragma once

#include "halftree/blocks/ot/base_ot.hpp"
#include "halftree/io/channel/hello.hpp"
#include "halftree/schemes/oprf/vault.hpp"

namespace halftree::oprf {

/// The most inputs of one exchange.
inline constexpr size_t kMaxBatch = 8192;

/// Party 0 is the server.
inline channel::Hello hello_for(unsigned party) {
  return {.protocol = "oprf", .role = {party, {"oprf-serve", "oprf-query"}, "the command"}};
}

enum class Action : uint32_t {
  done = 0,
  stock = 1,     ///< An offline phase for this connection. The server may grant a smaller one.
  prepare = 2,   ///< One for later, which the server keeps under a ticket.
  claim = 3,     ///< Moves some of such a stock to this connection.
  evaluate = 4,  ///< Spends some of this connection's stock.
};

struct Request {
  Action action;
  uint16_t security = 0;
  uint16_t base_ot = 0;
  uint64_t count = 0;
  /// For `stock`, how many inputs are waiting. For `claim`, the number of the first row.
  uint64_t detail = 0;
  Ticket ticket{};
};

/// The end of `prepare`.
struct Receipt {
  Ticket ticket;
  uint64_t seconds;  ///< How long the server will keep its part.
};

}  // namespace halftree::oprf
