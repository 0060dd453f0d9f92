// Messages over a stream of bytes. Every transport frames, checks and counts them here.
#pragma once

#include <atomic>
#include <cstdint>

#include "halftree/io/channel/channel.hpp"

namespace halftree::channel {

class StreamChannel : public Channel {
 public:
  /// What goes before each message: its kind in one byte, and its size in seven.
  static constexpr size_t kHeadBytes = 8;

  void send(Message kind, Bytes body) final;
  void receive(Message kind, MutableBytes body) final;
  Traffic traffic() const final { return {bytes_sent_, bytes_received_, rounds_}; }

 private:
  /// Waits as `send` may, and then takes both pieces.
  virtual void write(Bytes head, Bytes body) = 0;
  /// Fills all of `into`.
  virtual void read(MutableBytes into) = 0;

  std::atomic<uint64_t> bytes_sent_ = 0;
  std::atomic<uint64_t> bytes_received_ = 0;
  std::atomic<uint64_t> rounds_ = 0;
  std::atomic<bool> sent_last_ = false;
};

}  // namespace halftree::channel
