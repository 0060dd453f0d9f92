#include "halftree/core/base/pipeline.hpp"

#include <atomic>
#include <numeric>
#include <thread>
#include <vector>

#include "testing/catch.hpp"

namespace halftree {
namespace {

using namespace testing;

enum class Stage : uint8_t { claim, work, commit };

// Numbered jobs. Only `workers` is atomic: the pipeline must order all other accesses.
struct Jobs {
  int count = 0;
  std::function<void(Stage, int job)> on_stage = [](Stage, int) {};

  int next = 0;
  std::vector<int> committed;
  std::atomic<unsigned> workers = 0;
};

class Counter final : public Worker {
 public:
  explicit Counter(Jobs& jobs) : jobs_(jobs) { ++jobs_.workers; }

  bool claim() override {
    job_ = jobs_.next++;
    jobs_.on_stage(Stage::claim, job_);
    return job_ < jobs_.count;
  }
  void work() override {
    for (int i = 0; i < job_ % 3; ++i) std::this_thread::yield();
    jobs_.on_stage(Stage::work, job_);
  }
  void commit() override {
    jobs_.on_stage(Stage::commit, job_);
    jobs_.committed.push_back(job_);
  }

 private:
  Jobs& jobs_;
  int job_ = 0;
};

void run(unsigned threads, Jobs& jobs) {
  run_pipeline(threads, [&] { return std::make_unique<Counter>(jobs); });
}

std::vector<int> first_jobs(int count) {
  std::vector<int> jobs(count);
  std::iota(jobs.begin(), jobs.end(), 0);
  return jobs;
}

TEST_CASE("Jobs are committed in the order of their claims", "[base]") {
  const unsigned threads = GENERATE(range(1U, 9U));
  const int count = GENERATE(range(0, 10), 300);
  CAPTURE(threads, count);
  Jobs jobs{count};
  run(threads, jobs);
  CHECK(jobs.committed == first_jobs(count));
  CHECK(jobs.workers <= threads);
}

TEST_CASE("A failure commits every earlier job and no later one", "[base]") {
  const unsigned threads = GENERATE(range(1U, 9U));
  const Stage failing_stage = GENERATE(Stage::claim, Stage::work, Stage::commit);
  const int failing_job = GENERATE(0, 1, 20, 39);
  CAPTURE(threads, failing_stage, failing_job);
  Jobs jobs{40, [&](Stage stage, int job) {
              if (stage == failing_stage && job >= failing_job) throw BadInput("job ", job);
            }};
  CHECK(refusal([&] { run(threads, jobs); }) == concat("job ", failing_job));
  CHECK(jobs.committed == first_jobs(failing_job));
}

TEST_CASE("The earliest job's failure is reported, even if it comes last", "[base]") {
  const unsigned threads = GENERATE(range(2U, 9U));
  const Stage later_stage = GENERATE(Stage::claim, Stage::work);
  CAPTURE(threads, later_stage);
  std::atomic<bool> later_failed = false;
  Jobs jobs{40, [&](Stage stage, int job) {
              if (stage == later_stage && job == 11) {
                later_failed = true;
                later_failed.notify_all();
                throw BadInput("later");
              }
              if (stage == Stage::work && job == 10) {
                later_failed.wait(false);
                throw BadInput("earlier");
              }
            }};
  CHECK(refusal([&] { run(threads, jobs); }) == "earlier");
  CHECK(jobs.committed == first_jobs(10));
}

TEST_CASE("A failure to make a worker is reported", "[base]") {
  const auto make = []() -> std::unique_ptr<Worker> { throw BadInput("no worker"); };
  CHECK(refusal([&] { run_pipeline(GENERATE(1U, 8U), make); }) == "no worker");
}

}  // namespace
}  // namespace halftree
