// The options that say where a peer is, and what protects the line to it.
#pragma once

#include <cstdint>

#include "halftree/blocks/ot/base_ot.hpp"
#include "halftree/io/net/endpoint.hpp"
#include "halftree/io/net/lent.hpp"
#include "halftree/io/net/settings.hpp"
#include "halftree/jobs/run/arguments.hpp"

namespace halftree::jobs {

/// Either of two equals may listen. Only a server has a certificate.
enum class Station : uint8_t { equal, client, server };

Options link_options(Station station);

struct Link {
  /// Checks the options and reads the files that they name. It does not touch the network.
  Link(const Arguments& arguments, const net::Loan* lent);

  const net::Loan* loan;  ///< If there is one, it is the way to the peer, and protects itself.
  bool listens;
  net::Endpoint endpoint;
  net::Settings settings;
};

/// Tells the observer.
void announce(const net::Endpoint& bound, bool is_server);

Option base_ot_option();
ot::BaseOt base_ot_from(const Arguments& arguments);

}  // namespace halftree::jobs
