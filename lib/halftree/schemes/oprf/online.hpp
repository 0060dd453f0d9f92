// The online phase of 2PC-Gold (Figure 7): a message each way, for any number of inputs.
//
// The client sends u * (x + key - Delta) + w. Less v, that is u * (key + x), which is uniform. The
// server multiplies it by a mask, and the client divides by u and raises to g. A malicious server
// also opens its commitments to the replies.
#pragma once

#include "halftree/io/channel/session.hpp"
#include "halftree/schemes/oprf/keys.hpp"
#include "halftree/schemes/oprf/stock.hpp"

namespace halftree::oprf {

/// Masks for stocks that have none. They are a server's main work, which it can so do while its
/// client is busy.
class Masks {
 public:
  /// Makes sure of `count`.
  void prepare(crypto::Random& random, size_t count);

  /// Removes `count`, and makes any that are missing.
  SecretVector<Field> spend(crypto::Random& random, size_t count);

 private:
  SecretVector<Field> ready_;
};

/// Answers as many inputs as `stock` has rows.
void answer(channel::Session& session, ServerStock stock, Masks& masks);

/// One exchange of a client's. Its steps come in order, and only the last needs no session.
class Evaluation {
 public:
  /// Sends an input for each row of `stock`.
  Evaluation(channel::Session& session, ClientStock stock, std::span<const Field> inputs);

  /// Throws CheckFailed. `key` tells a true zero, for the input -k, from a mask of zero.
  void receive(channel::Session& session, const PublicKey& key);

  /// Gold at each input. This is nearly all of the work.
  SecretVector<Field> finish() &&;

 private:
  const Field& at(size_t row, ClientPart::Column column) const {
    return rows_[row * ClientPart::width(security_) + column];
  }

  Security security_;
  Secret<Field> own_delta_;
  SecretVector<Field> rows_;
  SecretVector<Field> inputs_;
  std::vector<Field> masked_;
  SecretVector<Field> replies_;
};

}  // namespace halftree::oprf
