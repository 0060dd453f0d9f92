#include "halftree/io/net/socket.hpp"

#include <linux/sockios.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>

#include "halftree/core/base/scope.hpp"

namespace halftree::net {
namespace {

bool may_retry() { return errno == EAGAIN || errno == EINTR || errno == ENOBUFS; }

iovec piece_of(Bytes bytes) { return {const_cast<uint8_t*>(bytes.data()), bytes.size()}; }

}  // namespace

size_t Socket::receive(MutableBytes into) const {
  const ssize_t count = recv(descriptor_.get(), into.data(), into.size(), MSG_DONTWAIT);
  if (count > 0) return static_cast<size_t>(count);
  if (count == 0 || errno == ECONNRESET) {
    throw PeerError(
        "the connection was cut: the peer was killed, or the network failed, or a server "
        "ended it for its `max-time`, its `max-per-address` or its load; try again in a minute");
  }
  if (may_retry()) return 0;
  throw PeerError("the connection was cut: ", std::generic_category().message(errno));
}

size_t Socket::send(Bytes first, Bytes second) const {
  std::array pieces = {piece_of(first), piece_of(second)};
  const msghdr message{.msg_iov = pieces.data(), .msg_iovlen = pieces.size()};
  const ssize_t count = sendmsg(descriptor_.get(), &message, MSG_DONTWAIT | MSG_NOSIGNAL);
  if (count >= 0) return static_cast<size_t>(count);
  if (may_retry()) return 0;
  cut();  // Nothing may follow the gap.
  return first.size() + second.size();
}

size_t Socket::in_flight() const {
  int count = 0;
  return ioctl(descriptor_.get(), SIOCOUTQ, &count) == 0 ? static_cast<size_t>(count) : 0;
}

void Socket::cut() const { shutdown(descriptor_.get(), SHUT_RDWR); }

void Socket::wait(Clock::time_point deadline, bool sending, int other) const {
  wait_for(descriptor_.get(), sending ? POLLIN | POLLOUT : POLLIN, other, deadline);
}

milliseconds longest_wait() {
  Scope::check();
  return Scope::current().stop.stop_possible() ? milliseconds(50) : kMaxTimeout;
}

void wait_for(int descriptor, short events, int other, Clock::time_point deadline) {
  std::array<pollfd, 2> watched = {{{descriptor, events}, {other, POLLIN}}};
  const auto left = std::clamp<milliseconds>(
      std::chrono::ceil<milliseconds>(deadline - Clock::now()), milliseconds(0), longest_wait());
  if (poll(watched.data(), watched.size(), static_cast<int>(left.count())) < 0 && errno != EINTR) {
    throw_errno("cannot wait for the peer");
  }
}

void Socket::linger(Clock::time_point deadline) const {
  shutdown(descriptor_.get(), SHUT_WR);
  std::array<uint8_t, 4096> discarded{};
  try {
    while (Clock::now() < deadline) {
      if (receive(discarded) == 0) wait(deadline, false);
    }
  } catch (const PeerError&) {  // NOLINT(bugprone-empty-catch): the end is what was awaited.
  }
}

}  // namespace halftree::net
