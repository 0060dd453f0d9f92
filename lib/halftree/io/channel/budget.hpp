// Something that a server has only so much of, and lends to its clients: memory, places, or rows of
// stock. Threads may share it.
//
// Those who wait are served in order, so small requests cannot starve a large one. The exception is
// a network that has its share: its waiters let others pass. A client that holds no lease while it
// waits for another cannot be part of a deadlock.
#pragma once

#include <array>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>

namespace halftree::channel {

/// A client's network. A client with none is held to no share.
using Origin = std::optional<std::array<uint8_t, 16>>;

class Budget {
 public:
  /// Gives its amount back when it ends. The budget must outlive it.
  using Lease = std::shared_ptr<const void>;

  /// One origin holds at most `share`, or a single lease of any amount.
  explicit Budget(uint64_t size, uint64_t share = UINT64_MAX)
      : size_(size), share_(share), left_(size) {}

  /// Empty if it cannot be had at once.
  Lease lease(uint64_t amount, const Origin& origin = {});

  /// Waits its turn, and meanwhile calls `check` now and then, which may give up by throwing. An
  /// amount beyond the budget's size takes all of it.
  Lease await(uint64_t amount, const Origin& origin, const std::function<void()>& check);

  /// What keeps those waiting who are.
  struct Shortage {
    bool in_all = false;         ///< Too little is left, so any holder is in the way.
    std::set<Origin> of_shares;  ///< These have their share, so only their own holders are.
  };
  Shortage shortage();

 private:
  struct Account {
    size_t claims = 0;
    uint64_t held = 0;
    bool is_passed = false;  // By the last `dispatch`.
  };

  struct Claim;

  void dispatch();

  uint64_t size_;
  uint64_t share_;
  std::mutex mutex_;  // Guards the rest, and every claim.
  std::condition_variable granted_;
  uint64_t left_;
  std::map<Origin, Account> accounts_;
  std::list<Claim*> queue_;
};

}  // namespace halftree::channel
