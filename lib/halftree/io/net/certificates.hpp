// X.509 certificates for TLS: those that a server shows, or those that a client trusts.
#pragma once

#include <memory>
#include <string>

#include "halftree/core/base/bytes.hpp"

struct ssl_ctx_st;

namespace halftree::net {

/// Its copies share one set, and threads may use them at once. All text is PEM.
class Certificates {
 public:
  /// `chain` starts with the server's own. `key` is not encrypted. Throws BadInput.
  static Certificates to_show(Bytes chain, Bytes key);

  /// A server must show a certificate for `host`, a name or an address, that leads to one of
  /// `authorities`. Throws BadInput.
  static Certificates to_trust(Bytes authorities, const std::string& host);

  ssl_ctx_st* context() const { return context_.get(); }
  /// The name that a client asks for. Empty for a server, or for an address.
  const std::string& server_name() const { return server_name_; }

 private:
  Certificates();

  std::shared_ptr<ssl_ctx_st> context_;
  std::string server_name_;
};

}  // namespace halftree::net
