// Listening and connecting. Both apply the rule for plain TCP to the resolved addresses before they
// open a socket, and throw BadInput if it refuses. Any other failure is a PeerError.
#pragma once

#include <memory>
#include <optional>

#include "halftree/io/net/endpoint.hpp"
#include "halftree/io/net/settings.hpp"
#include "halftree/io/net/socket.hpp"

namespace halftree::net {

class Listener {
 public:
  /// Listens on the first address of `endpoint` that can be bound. Port 0 picks a free one.
  Listener(const Endpoint& endpoint, const Settings& settings);
  ~Listener();

  /// The numeric address and the port that were bound.
  Endpoint bound() const;

  /// Waits for the next peer, without limit. It exchanges nothing, so no peer can hold it up.
  Socket accept();

  /// Waits for the deadline, for the descriptor `other` to be readable, or for a peer if
  /// `accepting`. It may return early.
  std::optional<Socket> await(Clock::time_point deadline, bool accepting, int other);

  bool has_waiting() const;

  /// Refuses all further peers.
  void close();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Tries each address of `endpoint`, again and again, until one answers or the time-out has passed.
/// A look-up of a name takes as long as the system's resolver lets it.
Socket dial(const Endpoint& endpoint, const Settings& settings);

}  // namespace halftree::net
