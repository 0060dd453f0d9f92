#include "halftree/io/net/endpoint.hpp"

#include <algorithm>

#include "halftree/core/base/number.hpp"

namespace halftree::net {

Endpoint Endpoint::parse(std::string_view text) {
  const size_t colon = text.rfind(':');
  std::string_view host = text.substr(0, colon);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);

  const auto misplaced = [](char letter) {
    return letter <= ' ' || letter == '[' || letter == ']';
  };
  const bool ipv6 = host.find(':') != std::string_view::npos;
  if (colon == std::string_view::npos || host.empty() || ipv6 != bracketed ||
      host.find('/') != std::string_view::npos || std::ranges::any_of(host, misplaced)) {
    throw BadInput("'", text, "' is not HOST:PORT; write it as 127.0.0.1:7000 or [::1]:7000");
  }
  Endpoint endpoint{std::string(host)};
  if (parse_word_vartime(text.substr(colon + 1), endpoint.port) != Parsed::ok) {
    throw BadInput("'", text, "' does not end in a port from 0 to 65535");
  }
  return endpoint;
}

std::string Endpoint::text() const {
  return host.find(':') == std::string::npos ? concat(host, ":", port)
                                             : concat("[", host, "]:", port);
}

bool is_loopback(const Address& address) {
  constexpr Address kIpv6 = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1};
  constexpr std::array<uint8_t, 13> kIpv4Prefix = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, 127};
  return address == kIpv6 || std::equal(kIpv4Prefix.begin(), kIpv4Prefix.end(), address.begin());
}

Address network_of(const Address& address) {
  constexpr std::array<uint8_t, 12> kMapped = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};
  Address network = address;
  if (!std::equal(kMapped.begin(), kMapped.end(), address.begin())) {
    std::fill(network.begin() + 8, network.end(), 0);
  }
  return network;
}

void require_loopback(const Endpoint& endpoint, std::span<const Address> resolved) {
  if (std::ranges::all_of(resolved, is_loopback)) return;
  throw BadInput(endpoint.text(),
                 " is not loopback, and plain TCP does not authenticate the peer; give both sides "
                 "`channel-key` FILE (from 'halftree keygen channel'), or `no-tls` on a network "
                 "that you trust");
}

}  // namespace halftree::net
