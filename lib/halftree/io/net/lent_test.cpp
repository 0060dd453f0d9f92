#include "halftree/io/net/lent.hpp"

#include <future>

#include "testing/catch.hpp"
#include "testing/pipes.hpp"

namespace halftree::net {
namespace {

using Buffer = std::vector<uint8_t>;
using testing::Pipes;
constexpr auto kKind = channel::Message::hello;

Buffer pattern(size_t size, unsigned side) {
  Buffer bytes(size);
  for (size_t i = 0; i < size; ++i) bytes[i] = static_cast<uint8_t>(i * 7 + i / 251 + side);
  return bytes;
}

TEST_CASE("Two sides that send at once never fill a lent transport", "[net]") {
  const size_t capacity = GENERATE(size_t{Loan::kLeastBuffer}, size_t{64'000});
  const auto [size, count] =
      GENERATE(table<size_t, size_t>({{0, 20'000}, {1000, 500}, {1'000'001, 2}}));
  const bool has_two_threads = GENERATE(false, true);
  Pipes pipes(capacity);
  const auto run = [&](unsigned side) {
    LentConduit conduit(pipes.end(side));
    auto sent = std::async(has_two_threads ? std::launch::async : std::launch::deferred, [&] {
      for (size_t i = 0; i < count; ++i) conduit.send(kKind, pattern(size, side));
    });
    if (!has_two_threads) sent.wait();
    size_t right = 0;
    for (Buffer body(size); right < count; ++right) {
      conduit.receive(kKind, body);
      if (body != pattern(size, 1 - side)) break;
    }
    sent.get();
    conduit.close();
    return right;
  };
  auto other = std::async(std::launch::async, run, 1);
  CHECK(run(0) == count);
  CHECK(other.get() == count);
  CHECK_FALSE(pipes.was_ever_full());
  CHECK(pipes.is_empty());
}

// What a side is told, when its peer has sent a preface and then `frame`.
std::string failure_after(std::optional<Frame> frame) {
  Pipes pipes(64'000);
  pipes.end(1).send(preface_of(kMaxTimeout, kLeastWindow));
  if (frame) pipes.end(1).send(bytes_in(*frame));
  LentConduit conduit(pipes.end(0));
  pipes.cut();
  try {
    conduit.receive(kKind, {});
  } catch (const PeerError& error) {
    CHECK_THROWS_AS(conduit.require_open(), PeerError);
    CHECK_THROWS_AS(conduit.send(kKind, {}), PeerError);
    return error.what();
  }
  return {};
}

TEST_CASE("A lent transport's peer is held to its window, and heard when it fails", "[net]") {
  const auto says = [](std::optional<Frame> frame, std::string_view cause) {
    return failure_after(frame).find(cause) != std::string::npos;
  };
  CHECK(says(Frame{FrameType::data, 64'000 / 3 + 1}, "out of bounds"));
  CHECK(says(Frame{FrameType::credit, 1}, "out of bounds"));
  CHECK(says(Frame{FrameType{9}, 0}, "out of bounds"));
  CHECK(says(Frame{FrameType::close, 1}, cause_of_close(1)));
  CHECK(says(Frame{FrameType::heartbeat, 0}, "was cut"));
  CHECK(says(std::nullopt, "was cut"));
  CHECK_THROWS_AS(LentConduit(Pipes(Loan::kLeastBuffer - 1).end(0)), BadInput);
}

}  // namespace
}  // namespace halftree::net
