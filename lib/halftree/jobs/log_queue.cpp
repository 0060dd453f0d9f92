#include "halftree/jobs/log_queue.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>

#include "halftree/core/base/error.hpp"

namespace halftree::jobs {
namespace {

constexpr std::chrono::seconds kLastWait{2};

}  // namespace

struct LogQueue::State {
  struct Entry {
    std::string line;
    uint64_t dropped_after = 0;
  };

  void drain(const Write& write) {
    std::unique_lock lock(mutex);
    while (true) {
      changed.wait(lock, [&] { return is_closing || !entries.empty(); });
      if (entries.empty()) break;
      const Entry entry = std::move(entries.front());
      entries.pop_front();
      bytes -= entry.line.size();
      lock.unlock();
      try {
        write(entry.line);
        if (entry.dropped_after > 0) {
          write(concat("lines dropped while the log's reader was behind: ", entry.dropped_after));
        }
      } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): there is nobody to tell.
      }
      lock.lock();
    }
    is_drained = true;
    changed.notify_all();
  }

  std::mutex mutex;
  std::condition_variable changed;
  std::deque<Entry> entries;
  size_t bytes = 0;
  bool is_closing = false;
  bool is_drained = false;
};

LogQueue::LogQueue(Write write)
    : state_(std::make_shared<State>()), writer_(&State::drain, state_, std::move(write)) {}

LogQueue::~LogQueue() {
  std::unique_lock lock(state_->mutex);
  state_->is_closing = true;
  state_->changed.notify_all();
  const bool is_drained =
      state_->changed.wait_for(lock, kLastWait, [&] { return state_->is_drained; });
  lock.unlock();
  is_drained ? writer_.join() : writer_.detach();
}

void LogQueue::push(std::string line) {
  const std::lock_guard lock(state_->mutex);
  if (state_->bytes >= kBytes) {
    ++state_->entries.back().dropped_after;
    return;
  }
  state_->entries.push_back({std::move(line)});
  state_->bytes += state_->entries.back().line.size();
  state_->changed.notify_all();
}

}  // namespace halftree::jobs
