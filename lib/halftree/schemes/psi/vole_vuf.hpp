// The oblivious VUF from VOLE. This is the project's own protocol, and is not peer-reviewed;
// halftree-psi-security(7) has the argument. It gives the values of oblivious_vuf.hpp, for a
// fraction of the traffic. Either party may be malicious, and the server learns only the number of
// inputs.
//
// Once the VOLE has passed its checks, the server sends sk - Delta. Each correlation is then
// mac = key + u * sk, and one of them shows that this is the key of pk. For an input y the client
// sends u * y + mac, which less the server's key is z = u * (sk + y). The reply is g1 / z, and u
// times that is F(y).
#pragma once

#include "halftree/blocks/ot/base_vole.hpp"
#include "halftree/schemes/psi/vuf.hpp"

namespace halftree::psi {

/// The most inputs of one batch, which takes one round trip. Both parties give the same size.
inline constexpr size_t kVoleBatch = 4096;

class VoleVufServer {
 public:
  /// Makes the correlations for `count` inputs in all. `session` must outlive this. Like `answer`,
  /// it throws CheckFailed, after which this must not be used.
  VoleVufServer(channel::Session& session, ot::BaseOt base_ot, const Scalar& secret,
                uint64_t count);

  void answer(size_t count);

 private:
  channel::Session& session_;
  ot::Stock<Scalar> keys_;
};

class VoleVufClient {
 public:
  /// Likewise, and checks that the server computes with `key`.
  VoleVufClient(channel::Session& session, ot::BaseOt base_ot, const G2& key, uint64_t count,
                unsigned threads = 1);

  /// The verified values. It throws for all inputs or for none, whatever they are. They must be
  /// hashes that take in the key: the server would recognise -sk.
  SecretVector<G1> query(std::span<const Scalar> inputs);

 private:
  channel::Session& session_;
  G2 key_;
  unsigned threads_;
  ot::Stock<ot::Authenticated<Scalar>> correlations_;
};

}  // namespace halftree::psi
