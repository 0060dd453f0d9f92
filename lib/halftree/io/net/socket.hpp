// A connected TCP socket that never blocks unless asked to, and never raises SIGPIPE.
#pragma once

#include <cstdint>

#include "halftree/io/file/descriptor.hpp"
#include "halftree/io/net/endpoint.hpp"
#include "halftree/io/net/settings.hpp"

namespace halftree::net {

/// Which side accepted the connection. It has no bearing on the roles in a protocol.
enum class Side : uint8_t { listener, connector };

class Socket {
 public:
  Socket(file::Descriptor descriptor, Side side, const Address& address = {})
      : descriptor_(std::move(descriptor)), side_(side), address_(address) {}

  /// Another handle on the same connection.
  Socket duplicate() const {
    return {file::Descriptor::duplicate(descriptor_.get(), peer()), side_, address_};
  }

  Side side() const { return side_; }
  /// The peer's numeric HOST:PORT.
  const std::string& peer() const { return descriptor_.name(); }
  const Address& address() const { return address_; }

  /// Takes what has arrived, which may be nothing. Throws PeerError once the stream has ended.
  size_t receive(MutableBytes into) const;

  /// Sends what there is room for of the two pieces, and returns its size. A broken connection
  /// swallows everything: `receive` reports it, after the peer's last words.
  size_t send(Bytes first, Bytes second = {}) const;

  /// How much of what was sent the peer's system has yet to acknowledge.
  size_t in_flight() const;

  /// Waits for something to receive, for room if `sending`, for the descriptor `other` to be
  /// readable, or for the deadline. It may return early.
  void wait(Clock::time_point deadline, bool sending, int other = -1) const;

  /// Ends the stream, and discards what arrives until the peer has done so too or the deadline has
  /// come. Closing with bytes unread would reset the connection, and could lose what was sent.
  void linger(Clock::time_point deadline) const;

  /// Ends the stream both ways, and so wakes whoever waits on it.
  void cut() const;

 private:
  file::Descriptor descriptor_;
  Side side_;
  Address address_;
};

/// Waits for `events` of poll(2) on `descriptor`, for `other` to be readable, or for the deadline.
/// It ignores a negative descriptor, and may return early.
void wait_for(int descriptor, short events, int other, Clock::time_point deadline);

/// How long a thread may sleep before it looks at its scope again. Throws Cancelled.
milliseconds longest_wait();

}  // namespace halftree::net
