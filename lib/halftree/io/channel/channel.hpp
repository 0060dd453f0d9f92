// An ordered, reliable stream of messages to one peer.
//
// The receiver of a message always says what kind and size it must have, so nothing on the wire
// decides what is allocated. A failure of the line or of the framing throws PeerError.
#pragma once

#include <cstdint>
#include <span>

#include "halftree/core/base/bytes.hpp"
#include "halftree/io/channel/message.hpp"

namespace halftree::channel {

struct Traffic {
  uint64_t bytes_sent = 0;
  uint64_t bytes_received = 0;
  uint64_t rounds = 0;  ///< The times that this side received after sending.

  bool operator==(const Traffic&) const = default;
};

/// One thread may send while another receives.
class Channel {
 public:
  /// How much may be sent and not yet received before `send` waits.
  static constexpr size_t kWindowBytes = size_t{32} << 20;

  Channel() = default;
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  virtual ~Channel() = default;

  /// Waits only while more than the window is outstanding, and then takes a message of any size. So
  /// both sides can send a large one at once.
  virtual void send(Message kind, Bytes body) = 0;

  /// Waits for the next message, which must be of this kind and fill `body` exactly.
  virtual void receive(Message kind, MutableBytes body) = 0;

  virtual Traffic traffic() const = 0;

  template <Plain T>
  void send_value(Message kind, const T& value) {
    send(kind, bytes_in(value));
  }

  template <Plain T>
  T receive_value(Message kind) {
    T value;
    receive(kind, mutable_bytes_of(std::span(&value, 1)));
    return value;
  }
};

}  // namespace halftree::channel
