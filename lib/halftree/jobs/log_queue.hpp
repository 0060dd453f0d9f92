// A server's log, behind a thread of its own, so that a reader that stalls holds up no client.
// Lines that find the queue full are dropped, and a line in their place says how many.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <thread>

namespace halftree::jobs {

class LogQueue {
 public:
  static constexpr size_t kBytes = size_t{256} << 10;

  /// Is given one line at a time. It may wait for ever, and so must own all that it uses.
  using Write = std::function<void(std::string_view line)>;

  explicit LogQueue(Write write);
  LogQueue(const LogQueue&) = delete;
  LogQueue& operator=(const LogQueue&) = delete;

  /// Waits a few seconds at most for what is queued.
  ~LogQueue();

  /// Any thread may call it. It never waits for the reader.
  void push(std::string line);

 private:
  struct State;
  std::shared_ptr<State> state_;
  std::thread writer_;
};

}  // namespace halftree::jobs
