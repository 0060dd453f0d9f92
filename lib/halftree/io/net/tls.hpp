// TLS 1.3 under a pre-shared key or a certificate, with an X25519 exchange for forward secrecy (RFC
// 8446, 2.2).
#pragma once

#include <memory>

#include "halftree/io/net/transport.hpp"

namespace halftree::net {

/// The listener is the server. Under a key, the handshake succeeds only with a peer that holds it,
/// and no certificate is ever trusted. Under certificates, only the server is authenticated.
std::unique_ptr<Transport> tls_transport(Socket socket, const Settings& settings);

}  // namespace halftree::net
