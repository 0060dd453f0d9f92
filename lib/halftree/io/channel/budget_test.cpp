#include "halftree/io/channel/budget.hpp"

#include <atomic>
#include <future>

#include "halftree/core/base/pipeline.hpp"
#include "testing/catch.hpp"

namespace halftree::channel {
namespace {

using Lease = Budget::Lease;

Origin from(uint8_t network) { return Origin::value_type{network}; }

// It is in the queue once it has been made.
class Waiter {
 public:
  Waiter(Budget& budget, uint64_t amount, const Origin& origin = {})
      : lease_(std::async(std::launch::async, [this, &budget, amount, origin] {
          return budget.await(amount, origin, [this] {
            ++checks_;
            if (gives_up_) throw PeerError("gone");
          });
        })) {
    still_waits();
  }
  Waiter(const Waiter&) = delete;
  Waiter& operator=(const Waiter&) = delete;
  ~Waiter() { gives_up_ = true; }

  // The second check follows a whole look at the budget.
  bool still_waits() {
    for (const int seen = checks_; checks_ < seen + 2;) {
      if (lease_.wait_for(std::chrono::milliseconds(5)) == std::future_status::ready) return false;
    }
    return true;
  }

  void give_up() { gives_up_ = true; }
  Lease get() { return lease_.get(); }

 private:
  std::atomic<int> checks_ = 0;
  std::atomic<bool> gives_up_ = false;
  std::future<Lease> lease_;
};

TEST_CASE("A budget lends what it has, and gets it back once", "[channel]") {
  Budget budget(10);
  CHECK_FALSE(budget.lease(11));
  CHECK_FALSE(budget.lease(UINT64_MAX));
  Lease six = budget.lease(6);
  Lease four = budget.lease(4);
  CHECK((six && four));
  CHECK_FALSE(budget.lease(1));
  six = std::move(four);
  CHECK_FALSE(budget.lease(7));
  CHECK(budget.lease(6));
  six.reset();
  CHECK(budget.lease(10));
}

TEST_CASE("An origin has its share of a budget, or one lease", "[channel]") {
  Budget budget(10, 4);
  CHECK(budget.lease(10, from(1)));
  const Lease three = budget.lease(3, from(1));
  CHECK_FALSE(budget.lease(2, from(1)));
  CHECK(budget.lease(1, from(1)));
  const Lease five = budget.lease(5, from(2));
  CHECK(five);
  CHECK_FALSE(budget.lease(1, from(2)));

  Budget other(10, 4);
  const Lease first = other.lease(5);
  CHECK(other.lease(5));
}

TEST_CASE("Small requests do not pass a large one that waits", "[channel]") {
  Budget budget(10);
  Lease held = budget.lease(1);
  Waiter large(budget, 1000);
  Waiter small(budget, 1);
  CHECK_FALSE(budget.lease(1));
  held.reset();
  held = large.get();
  CHECK(small.still_waits());
  held.reset();
  CHECK(small.get());
}

TEST_CASE("A waiter that gives up lets the next one in", "[channel]") {
  Budget budget(10);
  const Lease held = budget.lease(1);
  Waiter large(budget, 10);
  Waiter small(budget, 9);
  large.give_up();
  CHECK_THROWS_AS(large.get(), PeerError);
  CHECK(small.get());
}

TEST_CASE("Only its own origin waits behind one that is over its share", "[channel]") {
  Budget budget(10, 5);
  Lease held = budget.lease(3, from(1));
  Waiter over(budget, 3, from(1));
  CHECK_FALSE(budget.lease(1, from(1)));
  CHECK(budget.lease(7, from(2)));
  CHECK(budget.shortage().of_shares == std::set{from(1)});
  CHECK_FALSE(budget.shortage().in_all);
  {
    const Waiter large(budget, 8, from(2));
    CHECK(budget.shortage().in_all);
  }
  held.reset();
  CHECK(over.get());
}

TEST_CASE("Threads never hold more of a budget than there is", "[channel]") {
  Budget budget(10, 5);
  std::atomic<uint64_t> held = 0;
  std::atomic<bool> was_passed = false;
  for_each_range(8, 2000, 1, [&](size_t i, size_t /*size*/) {
    const uint64_t amount = 1 + i % 7;
    const Lease lease = budget.await(amount, from(i % 3), [] {});
    if (held.fetch_add(amount) + amount > 10) was_passed = true;
    held -= amount;
  });
  CHECK_FALSE(was_passed);
  CHECK(budget.lease(10));
}

}  // namespace
}  // namespace halftree::channel
