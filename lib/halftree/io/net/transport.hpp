// A stream of bytes over a socket, plain or under TLS. No call waits.
#pragma once

#include "halftree/io/net/socket.hpp"

namespace halftree::net {

class Transport {
 public:
  explicit Transport(Socket socket) : socket_(std::move(socket)) {}
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  virtual ~Transport() = default;

  const Socket& socket() const { return socket_; }

  /// Takes the handshake as far as it can go, and says whether it is done. That comes before all
  /// reading and writing.
  virtual bool handshake() = 0;

  /// Returns how much of `into` it filled. After 0, only the socket can bring more. Throws
  /// PeerError once the stream has ended.
  virtual size_t read(MutableBytes into) = 0;

  /// Returns how much of the two pieces it took. It may hold some of that back.
  virtual size_t write(Bytes first, Bytes second) = 0;

  /// Sends what it can of what is held back, and says whether that was all.
  virtual bool flush() = 0;

 private:
  Socket socket_;
};

class PlainTransport final : public Transport {
 public:
  using Transport::Transport;

  bool handshake() override { return true; }
  size_t read(MutableBytes into) override { return socket().receive(into); }
  size_t write(Bytes first, Bytes second) override { return socket().send(first, second); }
  bool flush() override { return true; }
};

}  // namespace halftree::net
