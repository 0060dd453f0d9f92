// Where a peer is: as a user names it, and as the network does.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace halftree::net {

struct Endpoint {
  std::string host;  ///< A name or a numeric address, without brackets.
  uint16_t port = 0;

  /// Reads HOST:PORT or [IPv6]:PORT, and looks nothing up. Throws BadInput.
  static Endpoint parse(std::string_view text);

  /// What `parse` reads.
  std::string text() const;
};

/// An IPv6 address in network order. An IPv4 address is mapped into ::ffff:0:0/96.
using Address = std::array<uint8_t, 16>;

/// Whether it is ::1, or in 127.0.0.0/8.
bool is_loopback(const Address& address);

/// What one user may be assumed to hold: an IPv4 address, or an IPv6 /64.
Address network_of(const Address& address);

/// The rule for plain TCP. Throws BadInput unless all that `endpoint` resolved to is loopback.
void require_loopback(const Endpoint& endpoint, std::span<const Address> resolved);

}  // namespace halftree::net
