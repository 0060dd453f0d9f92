#include "halftree/io/net/lent.hpp"

#include "halftree/core/base/scope.hpp"

namespace halftree::net {
namespace {

[[noreturn]] void report_cut() {
  throw PeerError("the connection was cut: the transport has ended or failed");
}

}  // namespace

// A message is no shorter than a frame's head, so frames take at most twice the window.
LentConduit::LentConduit(Loan loan)
    : loan_(std::move(loan)), window_(std::min(loan_.buffer_bytes / 3, kMostWindow)) {
  if (loan_.buffer_bytes < Loan::kLeastBuffer)
    throw BadInput("a transport must hold at least ", Loan::kLeastBuffer, " bytes");
  if (!loan_.send(preface_of(kMaxTimeout, window_))) report_cut();
  credit_ = peer_window_ = read_preface([&](MutableBytes into) { receive_all(into); }).window;
}

void LentConduit::receive_all(MutableBytes into) const {
  while (!into.empty()) {
    Scope::check();
    const size_t count = loan_.receive(into);
    if (count == 0 || count > into.size()) report_cut();
    into = into.subspan(count);
  }
}

// A failure is left for the next read to find, since the peer may have said why it left.
bool LentConduit::send_frame(FrameType type, size_t value, Bytes first, Bytes second) {
  const std::lock_guard lock(sending_);
  if (has_closed_) return false;
  frame_.clear();
  const Frame head{type, static_cast<uint32_t>(value)};
  for (const Bytes piece : {bytes_in(head), first, second}) frame_.append(piece);
  const bool is_sent = loan_.send(frame_);
  has_closed_ = !is_sent || type == FrameType::close;
  return is_sent;
}

// The lock is held on entry and on return, and not while the transport is used.
void LentConduit::take_frame(Lock& lock) {
  lock.unlock();
  Frame frame{};
  receive_all(mutable_bytes_of(std::span(&frame, 1)));
  lock.lock();
  if (frame.type == FrameType::close) throw PeerError(cause_of_close(frame.value));
  if (frame.type == FrameType::heartbeat) return;
  if (frame.type == FrameType::credit && frame.value <= peer_window_ - credit_) {
    credit_ += frame.value;
    return;
  }
  // A peer gets ahead by a channel's window, or by a message like one that it crosses.
  if (frame.type != FrameType::data || frame.value > window_ - owed_ ||
      inbound_.size() > 2 * (kWindowBytes + largest_sent_))
    throw PeerError("the peer broke the protocol: it sent a frame that is out of bounds");

  for (size_t left = frame.value; left > 0;) {
    MutableBytes room = inbound_.room();
    room = room.first(std::min(room.size(), left));
    lock.unlock();
    receive_all(room);
    lock.lock();
    inbound_.commit(room.size());
    left -= room.size();
  }
  owed_ += frame.value;
  if (owed_ < least_credit(window_)) return;
  const size_t due = std::exchange(owed_, 0);
  lock.unlock();
  send_frame(FrameType::credit, due);
  lock.lock();
}

// One thread reads, and any other waits for it.
void LentConduit::await_frame(Lock& lock) {
  if (ended_) std::rethrow_exception(ended_);
  if (is_reading_) return changed_.wait(lock);
  is_reading_ = true;
  try {
    take_frame(lock);
  } catch (...) {
    if (!lock) lock.lock();
    ended_ = std::current_exception();
  }
  is_reading_ = false;
  changed_.notify_all();
}

void LentConduit::write(Bytes head, Bytes body) {
  constexpr size_t kMostPayload = size_t{256} << 10;
  while (!head.empty() || !body.empty()) {
    Lock lock(mutex_);
    largest_sent_ = std::max(largest_sent_, body.size());
    // A frame waits for a fair share of the window, so that frames stay few.
    const size_t wanted = std::min({head.size() + body.size(), peer_window_ / 4, kMostPayload});
    while (credit_ < wanted || ended_) await_frame(lock);
    credit_ -= wanted;
    lock.unlock();

    const Bytes piece = body.first(wanted - head.size());
    if (!send_frame(FrameType::data, wanted, std::exchange(head, {}), piece)) {
      for (lock.lock();;) await_frame(lock);
    }
    body = body.subspan(piece.size());
  }
}

void LentConduit::read(MutableBytes into) {
  Lock lock(mutex_);
  while (!into.empty()) {
    while (inbound_.empty()) await_frame(lock);
    into = into.subspan(inbound_.pop_some(into, lock));
  }
}

void LentConduit::close() {
  if (send_frame(FrameType::close, 0)) {
    for (Lock lock(mutex_); !ended_;) await_frame(lock);
  }
  std::exchange(loan_.release, [] {})();
}

void LentConduit::abandon(Fault fault) {
  send_frame(FrameType::close, static_cast<uint32_t>(fault));
  std::exchange(loan_.release, [] {})();
}

void LentConduit::require_open() {
  const Lock lock(mutex_);
  if (ended_) std::rethrow_exception(ended_);
}

}  // namespace halftree::net
