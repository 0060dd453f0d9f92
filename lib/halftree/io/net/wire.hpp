// The preface and the frames of a connection. halftree-wire(5) gives the bytes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string_view>

#include "halftree/core/base/bytes.hpp"
#include "halftree/io/net/settings.hpp"

namespace halftree::net {

/// Each side starts with this, its time-out in milliseconds, and its window. It is a line of text,
/// so that a server of another protocol answers at once.
inline constexpr std::string_view kPreface = "halftree wire 2\n";

/// What follows that text.
struct Terms {
  uint32_t timeout;
  uint32_t window;
};

std::vector<uint8_t> preface_of(milliseconds timeout, size_t window);

/// `read` fills all that it is given. Throws a PeerError that says what the peer is, if not
/// halftree.
Terms read_preface(const std::function<void(MutableBytes)>& read);

enum class FrameType : uint32_t {
  data = 1,       ///< The value is the size of the payload that follows. No other type has one.
  credit = 2,     ///< The value is how many more bytes of payload have been consumed.
  heartbeat = 3,  ///< The value is 0.
  close = 4,      ///< The last frame. The value is 0, a Fault or a Dismissal.
};

/// Why a server ends a connection that has not failed.
enum class Dismissal : uint8_t {
  out_of_time = 5,
  stopping = 6,
  idle = 7,
  crowded = 8,
  overloaded = 9
};

struct Frame {
  FrameType type;
  uint32_t value = 0;
};

/// The bounds on a window.
inline constexpr size_t kLeastWindow = size_t{1} << 12;
inline constexpr size_t kMostWindow = size_t{1} << 25;

/// A side with this window returns credit once so much is due, and not before.
constexpr size_t least_credit(size_t window) { return window / 32; }

/// How long a side may send nothing to a peer that has this time-out.
constexpr milliseconds heartbeat_interval(milliseconds timeout) {
  return std::clamp(timeout / 4, milliseconds(10), milliseconds(10'000));
}

/// What the first bytes from a peer look like.
enum class Dialect : uint8_t { halftree, tls, http, unknown };

/// How many bytes `dialect_of` needs. TLS reads as many before it can object.
inline constexpr size_t kDialectBytes = 5;

Dialect dialect_of(Bytes start);

/// Throws the PeerError for a peer that speaks `dialect`, where this side speaks another.
[[noreturn]] void refuse(Dialect dialect);

/// What to tell the user of a peer whose close frame has this value.
std::string_view cause_of_close(uint32_t value);

}  // namespace halftree::net
