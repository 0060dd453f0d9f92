// What each network has taken in the last hour. What is taken comes back after 60 to 61 minutes.
#pragma once

#include <cstdint>
#include <list>
#include <map>

#include "halftree/io/net/endpoint.hpp"
#include "halftree/io/net/settings.hpp"

namespace halftree::net {

class Tally {
 public:
  /// Grants are merged by network and minute. With this many in the last hour, the oldest is
  /// forgotten.
  static constexpr size_t kMaxEntries = size_t{1} << 18;

  static constexpr Clock::duration kNever = Clock::duration::max();

  Tally() = default;
  Tally(const Tally&) = delete;
  Tally& operator=(const Tally&) = delete;

  /// How long until `count` more would be within `limit`: zero if it is now, or else perhaps
  /// kNever.
  Clock::duration wait_for(const Address& address, uint64_t count, uint64_t limit,
                           Clock::time_point now);

  void add(const Address& address, uint64_t count, Clock::time_point now);

 private:
  struct Grant {
    Clock::time_point start;
    Address network;
    uint64_t count = 0;
    Grant* next = nullptr;  // Of the same network.
  };

  struct Account {
    uint64_t taken = 0;
    Grant* oldest = nullptr;
    Grant* latest = nullptr;
  };

  void forget_before(Clock::time_point time);

  std::list<Grant> grants_;  // The oldest first.
  std::map<Address, Account> accounts_;
};

}  // namespace halftree::net
