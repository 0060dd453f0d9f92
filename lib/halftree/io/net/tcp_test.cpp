#include "halftree/io/net/tcp.hpp"

#include <sys/socket.h>

#include <thread>
#include <utility>

#include "testing/catch.hpp"
#include "testing/loopback.hpp"

namespace {

thread_local int next_accept_error = 0;

}  // namespace

// It stands in for the C library's, as loopback never gives these errors.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int accept(int listener, sockaddr* peer, socklen_t* size) {
  if (next_accept_error == 0) return accept4(listener, peer, size, 0);
  errno = std::exchange(next_accept_error, 0);
  return -1;
}

namespace halftree::net {
namespace {

using namespace std::chrono_literals;
using testing::refusal;
using testing::says;

Endpoint vacant() { return Listener({"127.0.0.1", 0}, {}).bound(); }

TEST_CASE("a listener reports its port, and is reached by address or by name", "[net]") {
  const std::string host = GENERATE("127.0.0.1", "localhost", "::1");
  if (host == "::1" && refusal<PeerError>([&] { Listener({host, 0}, {}); }) != "(accepted)") {
    WARN("this system has no IPv6 loopback");
    return;
  }
  Listener listener({host, 0}, {});
  REQUIRE(listener.bound().port != 0);
  const Socket connector = dial({host, listener.bound().port}, {});
  CHECK(connector.peer() == listener.bound().text());
  CHECK(connector.side() == Side::connector);
  CHECK(listener.accept().side() == Side::listener);
}

TEST_CASE("an error of one arrival neither ends a listener nor makes it wait", "[net]") {
  Listener listener({"127.0.0.1", 0}, {});
  const Socket connector = dial(listener.bound(), {});
  for (const int error : {ECONNABORTED, EPROTO, ENETDOWN, ENOPROTOOPT, EHOSTDOWN, ENONET,
                          EHOSTUNREACH, EOPNOTSUPP, ENETUNREACH}) {
    CAPTURE(error);
    next_accept_error = error;
    REQUIRE_FALSE(listener.await(Clock::now(), true, -1));
  }
  next_accept_error = EMFILE;
  CHECK_THAT(refusal<PeerError>([&] { listener.accept(); }), says("Too many open files"));
  CHECK(listener.accept().side() == Side::listener);
}

TEST_CASE("every address of a name is tried", "[net]") {
  // Where localhost has two addresses, ::1 comes first.
  const Listener listener({"127.0.0.1", 0}, {});
  CHECK(dial({"localhost", listener.bound().port}, {}).peer() == listener.bound().text());
}

TEST_CASE("the connecting side may start first", "[net]") {
  const Endpoint endpoint = vacant();
  auto connector = testing::meanwhile([&] { return dial(endpoint, {}); });
  std::this_thread::sleep_for(100ms);
  Listener(endpoint, {}).accept();
  CHECK_NOTHROW(connector.get());
}

TEST_CASE("connecting ends with the time-out, and listening does not", "[net]") {
  CHECK_THAT(refusal<PeerError>([] { dial(vacant(), {.timeout = 100ms}); }),
             says("cannot connect to 127.0.0.1:") && says("within 0.1 s") && says("refused"));

  Listener listener({"127.0.0.1", 0}, {.timeout = 10ms});
  const Endpoint endpoint = listener.bound();
  auto accepted = testing::meanwhile([&] { return listener.accept(); });
  CHECK(accepted.wait_for(100ms) == std::future_status::timeout);
  dial(endpoint, {});
  CHECK_NOTHROW(accepted.get());
}

TEST_CASE("a port is refused while it is taken, and free as soon as a run ends", "[net]") {
  Endpoint endpoint;
  {
    Listener listener({"127.0.0.1", 0}, {});
    endpoint = listener.bound();
    CHECK_THAT(refusal<PeerError>([&] { Listener(endpoint, {}); }), says("in use"));
    const Socket connector = dial(endpoint, {});
    listener.accept();
  }
  CHECK_NOTHROW(Listener(endpoint, {}));
}

TEST_CASE("sending to a peer that is gone raises no signal", "[net]") {
  const Socket socket = testing::socket_pair().first;
  for (int i = 0; i < 3; ++i) {
    socket.wait(Clock::now() + testing::kPatient, false);
    CHECK(socket.send(bytes_of("words")) == 5);
  }
  std::array<uint8_t, 1> byte{};
  CHECK_THAT(refusal<PeerError>([&] { socket.receive(byte); }), says("cut"));
}

}  // namespace
}  // namespace halftree::net
