// for_each_range.
#include <latch>
#include <mutex>
#include <set>
#include <thread>

#include "halftree/core/base/pipeline.hpp"
#include "testing/catch.hpp"

namespace halftree {
namespace {

using namespace testing;

TEST_CASE("Ranges cover each thing once, on no more threads than are allowed", "[base]") {
  const unsigned threads = GENERATE(1, 2, 9);
  const size_t count = GENERATE(0, 1, 15, 16, 17, 100);
  const size_t grain = GENERATE(1, 16);
  CAPTURE(threads, count, grain);
  std::mutex mutex;
  std::multiset<std::pair<size_t, size_t>> ranges;
  std::set<std::thread::id> helpers;
  for_each_range(threads, count, grain, [&](size_t first, size_t size) {
    const std::lock_guard lock(mutex);
    ranges.emplace(first, size);
    helpers.insert(std::this_thread::get_id());
  });

  size_t end = 0;
  for (const auto& range : ranges) {
    REQUIRE(range.first == end);
    end += range.second;
    REQUIRE((range.second == grain || (range.second % grain != 0 && end == count)));
  }
  CHECK(end == count);
  helpers.erase(std::this_thread::get_id());
  CHECK(helpers.size() < threads);
}

TEST_CASE("Of ranges that run at once and fail, the first one's error is thrown", "[base]") {
  std::latch all_started(3);
  std::latch last_failing(1);
  const auto action = [&](size_t first, size_t /*size*/) {
    all_started.arrive_and_wait();
    if (first == 0) return;
    if (first == 20) last_failing.count_down();
    last_failing.wait();
    throw BadInput("range at ", first);
  };
  CHECK(refusal([&] { for_each_range(3, 30, 10, action); }) == "range at 10");
}

TEST_CASE("No range starts after a failure", "[base]") {
  size_t started = 0;
  const auto action = [&](size_t /*first*/, size_t /*size*/) {
    if (++started == 3) throw CheckFailed("the third");
  };
  CHECK_THROWS_AS(for_each_range(1, 100, 1, action), CheckFailed);
  CHECK(started == 3);
}

}  // namespace
}  // namespace halftree
