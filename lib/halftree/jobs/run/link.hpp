// The options that say where a peer is, and what protects the line to it.
#pragma once

#include <cstdint>

#include "halftree/jobs/run/arguments.hpp"
#include "halftree/net/endpoint.hpp"
#include "halftree/net/lent.hpp"
#include "halftree/net/settings.hpp"
#include "halftree/ot/base_ot.hpp"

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
