// A channel over a transport that the caller lends, as two functions that block. It has no thread.
//
// It speaks the frames of any connection, so the peer may as well be on a socket. Each side grants
// a window that its transport holds whole, with the frames round it, and so no write waits for
// ever. A side that is out of credit reads. It keeps what arrives, and grants credit for that, so
// two that send at once both get on. A run that ends well leaves nothing in the transport.
#pragma once

#include <condition_variable>
#include <exception>
#include <functional>

#include "halftree/io/channel/byte_queue.hpp"
#include "halftree/io/net/conduit.hpp"
#include "halftree/io/net/wire.hpp"

namespace halftree::net {

struct Loan {
  static constexpr size_t kLeastBuffer = 3 * kLeastWindow;

  std::function<bool(Bytes)> send;              ///< All of them, or it returns false.
  std::function<size_t(MutableBytes)> receive;  ///< Some, or 0 at the end or on failure.
  std::function<void()> release = [] {};        ///< Is told when neither is needed any more.
  size_t buffer_bytes = 64'000;  ///< What it holds on the way here before the peer's `send` waits.
  bool listens = false;          ///< Whether this side counts as the one that listens.
  std::string name;              ///< The peer's, under which its key and serial are remembered.
};

class LentConduit final : public Conduit {
 public:
  /// Exchanges prefaces.
  explicit LentConduit(Loan loan);

  void close() override;
  void abandon(Fault fault) override;
  void require_open() override;

 private:
  using Lock = std::unique_lock<std::mutex>;

  void write(Bytes head, Bytes body) override;
  void read(MutableBytes into) override;

  void await_frame(Lock& lock);
  void take_frame(Lock& lock);
  void receive_all(MutableBytes into) const;
  bool send_frame(FrameType type, size_t value, Bytes first = {}, Bytes second = {});

  Loan loan_;
  size_t window_;

  std::mutex sending_;  // Guards the next two.
  SecretBytes frame_;
  bool has_closed_ = false;

  std::mutex mutex_;  // Guards the rest.
  std::condition_variable changed_;
  bool is_reading_ = false;
  channel::ByteQueue inbound_;
  size_t credit_ = 0;  // How much more may be sent.
  size_t peer_window_ = 0;
  size_t owed_ = 0;  // Received, and not yet credited.
  size_t largest_sent_ = 0;
  std::exception_ptr ended_;
};

}  // namespace halftree::net
