// Both ends of a connection on 127.0.0.1.
#pragma once

#include <future>
#include <memory>
#include <utility>

#include "halftree/io/net/connection.hpp"
#include "halftree/io/net/tcp.hpp"

namespace halftree::testing {

/// Long enough never to pass on a loaded machine.
inline constexpr net::milliseconds kPatient{60'000};

/// TLS under the key that `key` stands for, or plain TCP for 0.
inline net::Settings settings_of(uint64_t key, net::milliseconds timeout = kPatient) {
  net::Settings settings{.timeout = timeout};
  crypto::Prg random(Block{key});
  if (key != 0) settings.key = net::ChannelKey::generate(random);
  return settings;
}

/// The listener's end and the connector's.
inline std::pair<net::Socket, net::Socket> socket_pair() {
  net::Listener listener({"127.0.0.1", 0}, {});
  net::Socket connector = net::dial(listener.bound(), {});
  return {listener.accept(), std::move(connector)};
}

/// Runs `action` on a thread of its own.
template <class Action>
auto meanwhile(Action action) {
  return std::async(std::launch::async, std::move(action));
}

struct Connections {
  Connections(const net::Settings& listener, const net::Settings& connector) {
    auto sockets = socket_pair();
    auto other = meanwhile(
        [&] { b = std::make_unique<net::Connection>(std::move(sockets.second), connector); });
    a = std::make_unique<net::Connection>(std::move(sockets.first), listener);
    other.get();
  }

  explicit Connections(uint64_t key) : Connections(settings_of(key), settings_of(key)) {}

  std::unique_ptr<net::Connection> a;
  std::unique_ptr<net::Connection> b;
};

}  // namespace halftree::testing
