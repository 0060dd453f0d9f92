#include "halftree/io/channel/budget.hpp"

#include <algorithm>
#include <chrono>

namespace halftree::channel {
namespace {

constexpr std::chrono::milliseconds kCheckInterval{100};

}  // namespace

// A place in the queue, and then a lease.
struct Budget::Claim {
  Claim(Budget& from, uint64_t wanted, const Origin& origin) : budget(from), amount(wanted) {
    std::list<Claim*> place{this};
    const std::lock_guard lock(budget.mutex_);
    account = budget.accounts_.try_emplace(origin).first;
    ++account->second.claims;
    budget.queue_.splice(budget.queue_.end(), place);
    budget.dispatch();
  }

  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;

  ~Claim() {
    const std::lock_guard lock(budget.mutex_);
    if (is_granted) {
      budget.left_ += amount;
      account->second.held -= amount;
    } else {
      budget.queue_.remove(this);
    }
    if (--account->second.claims == 0) budget.accounts_.erase(account);
    budget.dispatch();
  }

  Budget& budget;
  uint64_t amount;
  std::map<Origin, Account>::iterator account;
  bool is_granted = false;
};

Budget::Lease Budget::lease(uint64_t amount, const Origin& origin) {
  if (amount > size_) return {};
  const auto claim = std::make_shared<Claim>(*this, amount, origin);
  const std::lock_guard lock(mutex_);
  return claim->is_granted ? claim : nullptr;
}

Budget::Lease Budget::await(uint64_t amount, const Origin& origin,
                            const std::function<void()>& check) {
  auto claim = std::make_shared<Claim>(*this, std::min(amount, size_), origin);
  const auto is_granted_soon = [&] {
    std::unique_lock lock(mutex_);
    return granted_.wait_for(lock, kCheckInterval, [&] { return claim->is_granted; });
  };
  while (!is_granted_soon()) check();
  return claim;
}

Budget::Shortage Budget::shortage() {
  const std::lock_guard lock(mutex_);
  Shortage shortage;
  for (const Claim* const claim : queue_) {
    const auto& [origin, account] = *claim->account;
    if (account.is_passed) shortage.of_shares.insert(origin);
    shortage.in_all |= !account.is_passed;
  }
  return shortage;
}

void Budget::dispatch() {
  for (const Claim* const claim : queue_) claim->account->second.is_passed = false;
  for (auto next = queue_.begin(); next != queue_.end();) {
    Claim& claim = **next;
    auto& [origin, account] = *claim.account;
    account.is_passed |=
        origin && account.held > 0 && claim.amount > share_ - std::min(share_, account.held);
    if (account.is_passed) {
      ++next;
      continue;
    }
    if (claim.amount > left_) return;
    left_ -= claim.amount;
    account.held += claim.amount;
    claim.is_granted = true;
    next = queue_.erase(next);
    granted_.notify_all();
  }
}

}  // namespace halftree::channel
