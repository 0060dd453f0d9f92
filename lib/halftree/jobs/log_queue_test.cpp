#include "halftree/jobs/log_queue.hpp"

#include <future>
#include <vector>

#include "testing/catch.hpp"

namespace halftree::jobs {
namespace {

TEST_CASE("a stalled log keeps its first lines, and counts the rest in their place", "[net]") {
  std::vector<std::string> written;
  std::promise<void> stalled, resumed, caught_up;
  const std::string half(LogQueue::kBytes / 2, 'x');
  {
    LogQueue queue([&](std::string_view line) {
      written.emplace_back(line == half ? "half" : line);
      if (written.size() == 1) stalled.set_value(), resumed.get_future().wait();
      if (written.size() == 4) caught_up.set_value();
    });
    queue.push("first");
    stalled.get_future().wait();
    for (int i = 0; i < 7; ++i) queue.push(half);
    resumed.set_value();
    caught_up.get_future().wait();
    queue.push("last");
  }
  CHECK(written == std::vector<std::string>{"first", "half", "half",
                                            "lines dropped while the log's reader was behind: 5",
                                            "last"});
}

}  // namespace
}  // namespace halftree::jobs
