// A connection against a peer that writes its own frames.
#include <vector>

#include "halftree/io/net/wire.hpp"
#include "testing/catch.hpp"
#include "testing/loopback.hpp"

namespace halftree::net {
namespace {

using namespace std::chrono_literals;
using testing::says;

constexpr channel::Message kKind = channel::Message::tree_roots;
constexpr uint32_t kWindow = channel::Channel::kWindowBytes;

struct Scripted {
  explicit Scripted(uint64_t key, milliseconds timeout = testing::kPatient) {
    auto sockets = testing::socket_pair();
    auto other = testing::meanwhile(
        [&] { return shake_hands(std::move(sockets.second), testing::settings_of(key)); });
    connection.emplace(std::move(sockets.first), testing::settings_of(key, timeout));
    peer = other.get().transport;
  }

  void write(Bytes rest) const {
    while (!peer->flush() || !rest.empty()) {
      peer->socket().wait(Clock::now() + 1s, true);
      rest = rest.subspan(peer->write(rest, {}));
    }
  }

  // Gives what came, which may be nothing.
  std::vector<uint8_t> read() const {
    std::vector<uint8_t> bytes(size_t{128} << 10);
    bytes.resize(peer->read(bytes));
    return bytes;
  }

  // Waits for the connection to end, and consumes nothing.
  std::string failure() {
    return testing::refusal<PeerError>([&] {
      while (true) {
        connection->send(kKind, {});
        std::this_thread::sleep_for(1ms);
      }
    });
  }

  std::optional<Connection> connection;
  std::shared_ptr<Transport> peer;
};

TEST_CASE("a frame that breaks the rules ends the connection", "[net]") {
  const auto [frame, words] = GENERATE(table<Frame, std::string>({
      {{FrameType::data, 0}, "an empty frame"},
      {{FrameType::data, kWindow + 1}, "more than the window"},
      {{FrameType::data, UINT32_MAX}, "more than the window"},
      {{FrameType::credit, 0}, "credit that was not due"},
      {{FrameType::credit, kWindow}, "credit that was not due"},
      {{FrameType::heartbeat, 1}, "an unknown frame"},
      {{FrameType{0}, 0}, "an unknown frame"},
      {{FrameType::close, 7}, "the longest idle"},
      {{FrameType::close, 10}, "an unknown cause"},
  }));
  Scripted script(GENERATE(0, 1));
  script.write(bytes_in(frame));
  CHECK_THAT(script.failure(), says(words));
}

TEST_CASE("a flood is cut off", "[net]") {
  Scripted script(GENERATE(0, 1));
  SECTION("of heartbeats") {
    const std::vector<Frame> flood(10'000, {FrameType::heartbeat});
    script.write(bytes_of(std::span(flood)));
    CHECK_THAT(script.failure(), says("a flood of heartbeats"));
  }
  SECTION("of data") {
    ByteWriter frame;
    frame.write(Frame{FrameType::data, 4096}).append(std::vector<uint8_t>(4096));
    for (size_t sent = 0; sent <= kWindow; sent += 4096) script.write(frame.bytes());
    CHECK_THAT(script.failure(), says("more than the window"));
  }
}

TEST_CASE("a message may be cut into frames anywhere, and cannot choose its size", "[net]") {
  Scripted script(GENERATE(0, 1));
  ByteWriter stream;
  stream.write(uint64_t{2} << 8 | static_cast<uint8_t>(kKind)).write(uint16_t{12345});
  stream.write(UINT64_MAX);
  for (const uint8_t byte : stream.bytes()) {
    ByteWriter frame;
    frame.write(Frame{FrameType::data, 1}).write(byte);
    for (const uint8_t piece : frame.bytes()) script.write(bytes_in(piece));
  }
  CHECK(script.connection->receive_value<uint16_t>(kKind) == 12345);
  CHECK_THAT(testing::refusal<PeerError>([&] { script.connection->receive(kKind, {}); }),
             says("kind 255 (72057594037927935 bytes)"));
}

TEST_CASE("silence within a frame times out", "[net]") {
  Scripted script(GENERATE(0, 1), 1s);
  script.write(bytes_in(Frame{FrameType::data, 100}));
  CHECK_THAT(script.failure(), says("silent for 1 s"));
}

TEST_CASE("bytes that are slipped into TLS end the connection", "[net]") {
  Scripted script(1);
  script.peer->socket().send(bytes_in(std::array<uint8_t, 37>{0x17, 3, 3, 0, 32}));
  CHECK_THAT(script.failure(), says("TLS failed"));
}

TEST_CASE("a long wait is not idle while payload moves either way", "[net]") {
  Scripted script(0);
  Connection& connection = *script.connection;
  const bool is_sending = GENERATE(false, true);
  std::vector<uint8_t> message(kWindow / 2);
  if (is_sending) connection.send(kKind, message);
  auto call = testing::meanwhile([&] { connection.receive(kKind, message); });
  script.write(bytes_in(Frame{FrameType::data, kWindow}));
  script.write(bytes_in(uint64_t{message.size()} << 8 | static_cast<uint8_t>(kKind)));
  Clock::time_point since = Clock::time_point::max();
  do {
    since = connection.idle_since();
    std::this_thread::sleep_for(250ms);
  } while (since != connection.idle_since() || since == Clock::time_point::max());

  for (int step = 0; step < 1000 && connection.idle_since() == since; ++step) {
    is_sending ? (void)script.read() : script.write(std::vector<uint8_t>(1024));
    std::this_thread::sleep_for(10ms);
  }
  CHECK(connection.idle_since() > since);
  CHECK(connection.idle_since() <= Clock::now());
  script.peer.reset();
  CHECK_THROWS_AS(call.get(), PeerError);
}

TEST_CASE("heartbeats are no headway", "[net]") {
  Scripted script(0);
  auto call = testing::meanwhile([&] { script.connection->await_message(); });
  while (script.connection->idle_since() == Clock::time_point::max()) std::this_thread::yield();
  const Clock::time_point since = script.connection->idle_since();
  script.write(bytes_in(Frame{FrameType::heartbeat}));
  std::this_thread::sleep_for(150ms);
  CHECK(script.connection->idle_since() == since);
  script.peer.reset();
  call.wait();
}

TEST_CASE("a slow reader is told that its time is up", "[net]") {
  Scripted script(0);
  script.connection->send(kKind, std::vector<uint8_t>(kWindow));
  std::this_thread::sleep_for(100ms);
  script.connection->dismiss(Dismissal::out_of_time);
  for (int step = 0; step < 4; ++step) {
    script.read();
    std::this_thread::sleep_for(300ms);
  }
  CHECK_NOTHROW(script.connection->require_open());

  const Frame close{FrameType::close, static_cast<uint32_t>(Dismissal::out_of_time)};
  std::string stream;
  while (!stream.ends_with(text_of(bytes_in(close)))) stream += text_of(script.read());
  script.peer.reset();
}

TEST_CASE("giving up does not wait for a peer that reads nothing", "[net]") {
  Scripted script(GENERATE(0, 1), kMaxTimeout);
  script.connection->send(kKind, std::vector<uint8_t>(kWindow));
  script.connection->abandon(Fault::system);
  CHECK_THAT(script.failure(), says("this side has given up"));
}

}  // namespace
}  // namespace halftree::net
