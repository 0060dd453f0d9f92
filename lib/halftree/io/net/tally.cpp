#include "halftree/io/net/tally.hpp"

#include <algorithm>

namespace halftree::net {
namespace {

constexpr std::chrono::minutes kStep{1};
constexpr std::chrono::minutes kKept{61};

}  // namespace

Clock::duration Tally::wait_for(const Address& address, uint64_t count, uint64_t limit,
                                Clock::time_point now) {
  if (count > limit) return kNever;
  forget_before(now - kKept);
  Clock::duration wait{};
  const auto known = accounts_.find(network_of(address));
  if (known == accounts_.end()) return wait;
  uint64_t taken = known->second.taken;
  for (const Grant* grant = known->second.oldest; taken > limit - count; grant = grant->next) {
    taken -= grant->count;
    wait = std::max(wait, grant->start + kKept - now);
  }
  return wait;
}

void Tally::add(const Address& address, uint64_t count, Clock::time_point now) {
  if (count == 0) return;
  const Address network = network_of(address);
  Account& account = accounts_[network];
  if (account.latest == nullptr || now >= account.latest->start + kStep) {
    Grant* const grant = &grants_.emplace_back(Grant{now, network});
    (account.latest == nullptr ? account.oldest : account.latest->next) = grant;
    account.latest = grant;
  }
  account.latest->count += count;
  account.taken += count;
}

void Tally::forget_before(Clock::time_point time) {
  for (; !grants_.empty() && (grants_.front().start <= time || grants_.size() > kMaxEntries);
       grants_.pop_front()) {
    const Grant& grant = grants_.front();
    const auto account = accounts_.find(grant.network);
    account->second.taken -= grant.count;
    account->second.oldest = grant.next;
    if (grant.next == nullptr) accounts_.erase(account);
  }
}

}  // namespace halftree::net
