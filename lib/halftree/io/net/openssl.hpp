// What the users of libssl share.
#pragma once

#include <openssl/err.h>
#include <openssl/ssl.h>

#include <memory>
#include <string>

#include "halftree/core/base/error.hpp"

namespace halftree::net::openssl {

template <auto kFree>
struct Freer {
  void operator()(auto* object) const { kFree(object); }
};

template <class T, auto kFree>
using Owned = std::unique_ptr<T, Freer<kFree>>;

inline void require(bool succeeded) {
  if (!succeeded) throw SystemError("OpenSSL cannot set up TLS 1.3; check its configuration");
}

inline std::string reason_of(unsigned long error) {
  const char* const reason = ERR_reason_error_string(error);
  return reason != nullptr ? reason : "no reason given";
}

}  // namespace halftree::net::openssl
