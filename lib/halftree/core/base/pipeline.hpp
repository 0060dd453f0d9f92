// Parallel work whose effects come in the order of its input, whatever the number of threads.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace halftree {

/// One thread's part in a pipeline. It owns the buffers of the job in hand, so a job's data stays
/// in one core's cache, and memory does not grow with the number of jobs.
class Worker {
 public:
  Worker() = default;
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  virtual ~Worker() = default;

  /// Takes the next job, or returns false at the end. Runs in one worker at a time.
  virtual bool claim() = 0;
  /// Does the job, alongside the other workers.
  virtual void work() = 0;
  /// Hands on the result. Runs in one worker at a time, in the order of the claims.
  virtual void commit() = 0;
};

inline constexpr unsigned kMaxThreads = 256;

/// The number of cores that this process may use, at most kMaxThreads.
unsigned available_threads();

/// Runs jobs on up to `threads` workers from `make_worker`, until none is left. If a job throws,
/// all earlier jobs are committed, no later one is, and the exception is rethrown here.
void run_pipeline(unsigned threads, const std::function<std::unique_ptr<Worker>()>& make_worker);

/// Calls action(first, size) for each `grain` of `count` things, on up to `threads` threads. It
/// rethrows the exception of the first range that has one.
void for_each_range(unsigned threads, size_t count, size_t grain,
                    const std::function<void(size_t first, size_t size)>& action);

}  // namespace halftree
