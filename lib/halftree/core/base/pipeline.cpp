#include "halftree/core/base/pipeline.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <optional>
#include <system_error>
#include <thread>
#include <vector>

#include "halftree/core/base/bytes.hpp"
#include "halftree/core/base/scope.hpp"

namespace halftree {
namespace {

using MakeWorker = std::function<std::unique_ptr<Worker>()>;

// Jobs last tens of microseconds, which is also what it costs to sleep and be woken.
constexpr std::chrono::microseconds kSpinTime{100};

class Pipeline {
 public:
  Pipeline(unsigned threads, const MakeWorker& make_worker)
      : make_worker_(make_worker), unstarted_(threads - 1), seats_(threads) {
    helpers_.reserve(unstarted_);
  }

  void run() {
    serve();
    // Claims have ended, so no more helpers start.
    for (std::thread& helper : helpers_) helper.join();
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  // Where the holder of a ticket sleeps until its turn.
  struct Seat {
    std::mutex mutex;
    std::condition_variable called;
  };

  template <class Step>
  static void attempt(std::exception_ptr& error, Step step) {
    try {
      if (!error) step();
    } catch (...) {
      error = std::current_exception();
    }
  }

  void serve() {
    std::unique_ptr<Worker> worker;
    std::exception_ptr error;
    while (const std::optional<uint64_t> ticket = claim(worker, error)) {
      attempt(error, [&] { worker->work(); });
      await(*ticket);
      if (!failure_) {
        attempt(error, [&] { worker->commit(); });
        failure_ = error;
      }
      if (error) ended_ = true;
      call(*ticket + 1);
    }
  }

  // A failed claim takes a ticket too, and so is reported after the jobs before it.
  std::optional<uint64_t> claim(std::unique_ptr<Worker>& worker, std::exception_ptr& error) {
    const std::lock_guard lock(claiming_);
    if (ended_) return std::nullopt;
    bool claimed = false;
    attempt(error, [&] {
      Scope::check();
      if (!worker) worker = make_worker_();
      claimed = worker->claim();
    });
    if (claimed) {
      start_helper();
    } else {
      ended_ = true;
    }
    return claimed || error ? std::optional(tickets_++) : std::nullopt;
  }

  // Each job claimed starts one more thread, so a short run does not pay for every core.
  void start_helper() {
    if (unstarted_ == 0) return;
    try {
      helpers_.emplace_back([this, &scope = Scope::current()] {
        const Scope::Entry entry(scope);
        serve();
      });
      --unstarted_;
    } catch (const std::system_error&) {
      unstarted_ = 0;  // The threads that did start give the same results.
    }
  }

  void await(uint64_t ticket) {
    const auto is_called = [&] { return turn_.load(std::memory_order_acquire) == ticket; };
    if (is_called()) return;
    const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
    while (turn_.load(std::memory_order_relaxed) + 1 == ticket &&
           std::chrono::steady_clock::now() < deadline) {
      std::this_thread::yield();
    }
    Seat& seat = seats_[ticket % seats_.size()];
    std::unique_lock lock(seat.mutex);
    seat.called.wait(lock, is_called);
  }

  void call(uint64_t ticket) {
    Seat& seat = seats_[ticket % seats_.size()];
    {
      const std::lock_guard lock(seat.mutex);
      turn_.store(ticket, std::memory_order_release);
    }
    seat.called.notify_all();
  }

  const MakeWorker& make_worker_;

  std::mutex claiming_;  // Guards the next three.
  unsigned unstarted_;
  std::vector<std::thread> helpers_;
  uint64_t tickets_ = 0;

  std::atomic<bool> ended_ = false;
  std::atomic<uint64_t> turn_ = 0;
  std::vector<Seat> seats_;
  std::exception_ptr failure_;  // Belongs to whoever has the turn.
};

}  // namespace

unsigned available_threads() {
  cpu_set_t allowed;
  const unsigned cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                             ? static_cast<unsigned>(CPU_COUNT(&allowed))
                             : std::thread::hardware_concurrency();
  return std::clamp(cores, 1U, kMaxThreads);
}

void run_pipeline(unsigned threads, const MakeWorker& make_worker) {
  Pipeline(std::max(threads, 1U), make_worker).run();
}

void for_each_range(unsigned threads, size_t count, size_t grain,
                    const std::function<void(size_t, size_t)>& action) {
  const size_t ranges = ceil_div(count, grain);
  std::atomic<size_t> next = 0;
  std::vector<std::exception_ptr> failures(ranges);
  const auto work = [&, &scope = Scope::current()] {
    const Scope::Entry entry(scope);
    for (size_t range = next++; range < ranges; range = next++) {
      try {
        Scope::check();
        action(range * grain, std::min(grain, count - range * grain));
      } catch (...) {
        failures[range] = std::current_exception();
        next = ranges;
      }
    }
  };
  {
    std::vector<std::jthread> helpers;
    while (helpers.size() + 1 < std::min<size_t>(threads, ranges)) helpers.emplace_back(work);
    work();
  }
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace halftree
