// A channel to another process, which must be ended in good order.
#pragma once

#include "halftree/io/channel/stream.hpp"

namespace halftree::net {

class Conduit : public channel::StreamChannel {
 public:
  /// Waits until the peer holds all that was sent, or is gone, and discards what it sends
  /// meanwhile. No other call may be under way.
  virtual void close() = 0;

  /// Tells the peer what class of failure ends this side's run, and nothing more of it.
  virtual void abandon(Fault fault) = 0;

  /// Throws if the peer is known to be lost. It is for long work between messages, which that makes
  /// vain.
  virtual void require_open() = 0;
};

}  // namespace halftree::net
