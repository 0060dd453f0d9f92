#include "halftree/io/net/server.hpp"

#include <condition_variable>
#include <queue>
#include <thread>

#include "testing/catch.hpp"
#include "testing/loopback.hpp"
#include "testing/parties.hpp"

namespace halftree::net {
namespace {

using namespace std::chrono_literals;
using namespace testing;

constexpr channel::Message kNumber = channel::Message::hello;
constexpr ServerLimits kRoomy{.connections = 8, .per_network = 8, .time = kPatient};
// Long enough for a full server to look at its clients twice.
constexpr milliseconds kTwoLooks = 250ms;

// Sends back each number. At 0 it is done, at 13 it fails, and at 14 it runs out of memory. For a
// negative one it first reserves so many MiB, which it holds until the next.
class EchoServer {
 public:
  explicit EchoServer(const ServerLimits& limits)
      : server_(
            listener_, limits, [this](Visit& visit) { handle(visit); }, [](std::string_view) {}) {}

  Socket knock() const { return dial(endpoint_, settings_); }
  Connection connect(milliseconds timeout = kPatient) const { return {knock(), {timeout}}; }
  void stop(milliseconds grace) { server_.stop(grace); }

  // Waits for a visit to end, and gives its error.
  std::string next_ending() {
    std::unique_lock lock(mutex_);
    REQUIRE(ended_.wait_for(lock, kPatient, [&] { return !endings_.empty(); }));
    std::string ending = endings_.front();
    endings_.pop();
    return ending;
  }

 private:
  static void talk(Visit& visit, Connection& connection) {
    channel::Budget::Lease memory;
    while (const int number = connection.receive_value<int>(kNumber)) {
      if (number == 13) throw CheckFailed("unlucky");
      if (number == 14) throw std::bad_alloc();
      memory.reset();
      if (number < 0) memory = visit.reserve(static_cast<uint64_t>(-number) << 20);
      connection.send_value(kNumber, number);
    }
  }

  void handle(Visit& visit) {
    const Outcome outcome =
        outcome_of([&] { visit.converse(settings_, std::bind_front(talk, std::ref(visit))); });
    const std::lock_guard lock(mutex_);
    endings_.push(outcome.message);
    ended_.notify_all();
  }

  Settings settings_ = settings_of(0);
  Listener listener_{{"127.0.0.1", 0}, settings_};
  Endpoint endpoint_ = listener_.bound();
  std::mutex mutex_;
  std::condition_variable ended_;
  std::queue<std::string> endings_;
  Server server_;
};

int echo_of(Connection& connection, int number) {
  connection.send_value(kNumber, number);
  return connection.receive_value<int>(kNumber);
}

int echo_for_newcomer(const EchoServer& server, int number) {
  Connection connection = server.connect();
  return echo_of(connection, number);
}

void say_goodbye(Connection& connection) {
  connection.send_value(kNumber, 0);
  connection.close();
}

TEST_CASE("a server outlasts clients that stall or fail, and dismisses them at a stop", "[net]") {
  EchoServer server(kRoomy);
  const Socket silent = server.knock();
  Connection idle = server.connect();
  {
    Connection failing = server.connect();
    CHECK_THAT(refusal<PeerError>([&] { echo_of(failing, 13); }),
               says("a check failed on its side"));
  }
  CHECK(server.next_ending() == "unlucky");
  CHECK(echo_of(idle, 1) == 1);

  server.stop(0ms);
  CHECK_THAT(refusal<PeerError>([&] { idle.receive_value<int>(kNumber); }), says("is stopping"));
  CHECK_THAT(server.next_ending(), says("is stopping"));
  CHECK_THAT(server.next_ending(), says("is stopping"));
}

TEST_CASE("a stopping server lets a client finish within the grace", "[net]") {
  EchoServer server(kRoomy);
  Connection client = server.connect();
  auto stopped = meanwhile([&] { server.stop(kPatient); });
  CHECK(stopped.wait_for(20ms) == std::future_status::timeout);
  CHECK(echo_of(client, 1) == 1);
  say_goodbye(client);
  stopped.get();
  CHECK(server.next_ending() == "");
}

TEST_CASE("a connection's time also bounds its handshake", "[net]") {
  EchoServer server({.connections = 1, .per_network = 1, .time = 10ms});
  const Socket silent = server.knock();
  CHECK_THAT(server.next_ending(), says("`max-time`"));
}

TEST_CASE("messages earn a connection more time", "[net]") {
  EchoServer server({.connections = 2, .per_network = 2, .time = 1s, .bytes_per_second = 1});
  Connection busy = server.connect();
  CHECK(echo_of(busy, 1) == 1);
  Connection quiet = server.connect();
  CHECK_THAT(refusal<PeerError>([&] { quiet.receive_value<int>(kNumber); }), says("`max-time`"));
  CHECK(echo_of(busy, 1) == 1);
}

TEST_CASE("a client beyond the limit on connections waits for its turn", "[net]") {
  EchoServer server({.connections = 1, .per_network = 1, .time = kPatient});
  Connection first = server.connect();
  auto second = meanwhile([&] { return echo_for_newcomer(server, 2); });
  CHECK(second.wait_for(50ms) == std::future_status::timeout);
  say_goodbye(first);
  CHECK(second.get() == 2);
}

TEST_CASE("an idle client makes room only when another waits", "[net]") {
  EchoServer server({.connections = 1, .per_network = 1, .time = kPatient, .idle = 1ms});
  Connection first = server.connect();
  std::this_thread::sleep_for(kTwoLooks);
  CHECK(echo_of(first, 1) == 1);

  auto second = meanwhile([&] { return echo_for_newcomer(server, 2); });
  CHECK_THAT(refusal<PeerError>([&] { first.receive_value<int>(kNumber); }), says("longest idle"));
  CHECK_THAT(server.next_ending(), says("longest idle"));
  CHECK(second.get() == 2);
}

TEST_CASE("a client that has not been idle for long keeps its place", "[net]") {
  EchoServer server({.connections = 1, .per_network = 1, .time = kPatient, .idle = kPatient});
  Connection first = server.connect();
  auto second = meanwhile([&] { return echo_for_newcomer(server, 2); });
  CHECK(second.wait_for(kTwoLooks) == std::future_status::timeout);
  CHECK(echo_of(first, 1) == 1);
  say_goodbye(first);
  CHECK(second.get() == 2);
}

TEST_CASE("the client that makes room is the longest idle, and not the oldest", "[net]") {
  EchoServer server({.connections = 2, .per_network = 2, .time = kPatient, .idle = 50ms});
  Connection oldest = server.connect();
  Connection idle = server.connect();
  CHECK(echo_of(idle, 2) == 2);
  std::this_thread::sleep_for(kTwoLooks);  // For its thread to be waiting again.
  CHECK(echo_of(oldest, 1) == 1);

  auto third = meanwhile([&] { return echo_for_newcomer(server, 3); });
  CHECK_THAT(refusal<PeerError>([&] { idle.receive_value<int>(kNumber); }), says("longest idle"));
  CHECK(third.get() == 3);
  CHECK(echo_of(oldest, 1) == 1);
}

TEST_CASE("a client beyond its address's seats waits, unless loopback is spared", "[net]") {
  const bool spared = GENERATE(false, true);
  EchoServer server(
      {.connections = 8, .per_network = 1, .spares_loopback = spared, .time = kPatient});
  Connection first = server.connect();
  CHECK(echo_of(first, 1) == 1);
  auto second = meanwhile([&] { return echo_for_newcomer(server, 2); });
  if (!spared) {
    CHECK(second.wait_for(kTwoLooks) == std::future_status::timeout);
    say_goodbye(first);
  }
  CHECK(second.get() == 2);
}

TEST_CASE("an idle client loses its seat to a neighbour, even one in the lobby", "[net]") {
  EchoServer server(
      {.connections = GENERATE(8U, 2U), .per_network = 1, .time = kPatient, .idle = 10ms});
  Connection first = server.connect();
  CHECK(echo_of(first, 1) == 1);
  CHECK(echo_for_newcomer(server, 2) == 2);
  CHECK_THAT(refusal<PeerError>([&] { first.receive_value<int>(kNumber); }), says("longest idle"));
}

TEST_CASE("a client waits for memory past its time-out, and ends with the server", "[net]") {
  EchoServer server({.connections = 8, .per_network = 8, .time = kPatient, .memory = 4 << 20});
  Connection holder = server.connect();
  CHECK(echo_of(holder, -4) == -4);
  Connection waiter = server.connect(1s);
  auto answer = meanwhile([&] { return echo_of(waiter, -1000); });
  CHECK(answer.wait_for(1500ms) == std::future_status::timeout);
  CHECK(echo_of(holder, 1) == 1);
  CHECK(answer.get() == -1000);

  holder.send_value(kNumber, -1);
  server.stop(kTwoLooks);
  CHECK_THAT(refusal<PeerError>([&] { waiter.receive_value<int>(kNumber); }), says("is stopping"));
}

TEST_CASE("a stalled client loses its memory to a waiter, and only then", "[net]") {
  EchoServer server(
      {.connections = 8, .per_network = 8, .time = kPatient, .idle = 1ms, .memory = 4 << 20});
  Connection bystander = server.connect();
  Connection holder = server.connect();
  CHECK(echo_of(holder, -4) == -4);
  std::this_thread::sleep_for(kTwoLooks);
  CHECK(echo_of(holder, -4) == -4);
  CHECK(echo_for_newcomer(server, -1) == -1);
  CHECK_THAT(refusal<PeerError>([&] { holder.receive_value<int>(kNumber); }), says("longest idle"));
  CHECK(echo_of(bystander, 1) == 1);
}

TEST_CASE("a server that runs out of memory says so, and tells its client to come back", "[net]") {
  EchoServer server(kRoomy);
  CHECK_THAT(refusal<PeerError>([&] { echo_for_newcomer(server, 14); }), says("try again"));
  CHECK_THAT(server.next_ending(), says("no more memory or threads"));
  CHECK(echo_for_newcomer(server, 1) == 1);
}

}  // namespace
}  // namespace halftree::net
