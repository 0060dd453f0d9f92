// A transport that holds only so much each way, and whose writers then wait.
#pragma once

#include <array>
#include <condition_variable>
#include <deque>
#include <mutex>

#include "halftree/io/net/lent.hpp"

namespace halftree::testing {

class Pipes {
 public:
  explicit Pipes(size_t capacity) : capacity_(capacity) {}

  net::Loan end(unsigned side) {
    return {.send = [=, this](Bytes bytes) { return send(queues_[side], bytes); },
            .receive = [=, this](MutableBytes into) { return receive(queues_[1 - side], into); },
            .buffer_bytes = capacity_,
            .listens = side == 0,
            .name = "pipes"};
  }

  void cut() {
    const std::lock_guard lock(mutex_);
    is_cut_ = true;
    changed_.notify_all();
  }

  /// These are for when no thread is at work.
  ///@{
  bool is_empty() const { return queues_[0].empty() && queues_[1].empty(); }
  bool was_ever_full() const { return was_ever_full_; }
  ///@}

 private:
  bool send(std::deque<uint8_t>& queue, Bytes bytes) {
    std::unique_lock lock(mutex_);
    was_ever_full_ |= queue.size() + bytes.size() > capacity_;
    changed_.wait(lock, [&] { return is_cut_ || queue.size() + bytes.size() <= capacity_; });
    queue.insert(queue.end(), bytes.begin(), bytes.end());
    changed_.notify_all();
    return !is_cut_;
  }

  size_t receive(std::deque<uint8_t>& queue, MutableBytes into) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return is_cut_ || !queue.empty(); });
    const auto count = std::min(std::ssize(queue), std::ssize(into));
    std::copy_n(queue.begin(), count, into.begin());
    queue.erase(queue.begin(), queue.begin() + count);
    changed_.notify_all();
    return static_cast<size_t>(count);
  }

  size_t capacity_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::array<std::deque<uint8_t>, 2> queues_;
  bool is_cut_ = false;
  bool was_ever_full_ = false;
};

}  // namespace halftree::testing
