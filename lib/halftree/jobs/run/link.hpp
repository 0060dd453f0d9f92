// The options that say where a peer is, and what protects the line to it.
#pragma once

#include <cstdint>

#include "halftree/net/endpoint.hpp"
#include "halftree/net/settings.hpp"
#include "halftree/ot/base_ot.hpp"
#include "support/arguments.hpp"

namespace halftree::cli {

/// Either of two equals may listen. Only a server has a certificate.
enum class Station : uint8_t { equal, client, server };

Options link_options(Station station);

struct Link {
  /// Checks the options and reads the files that they name. It does not touch the network.
  explicit Link(const Arguments& arguments);

  bool listens;
  net::Endpoint endpoint;
  net::Settings settings;
};

/// Prints the line that scripts wait for.
void announce(const net::Endpoint& bound);

Option base_ot_option();
ot::BaseOt base_ot_from(const Arguments& arguments);

}  // namespace halftree::cli
