// What a server gives away: items and fetched bytes, for each connection, each network and in all.
// Every limit has a default, and no network can have more than half of one in all.
#pragma once

#include <cstdint>
#include <mutex>
#include <optional>

#include "halftree/io/channel/admission.hpp"
#include "halftree/io/net/tally.hpp"

namespace halftree::net {

/// Limits for any hour. A default follows the limit before it, so that raising one is enough.
struct Rates {
  std::optional<uint64_t> per_network{};
  std::optional<uint64_t> in_all{};
};

struct Quotas {
  uint64_t items_per_connection = 1'000'000;
  Rates items{};
  Rates fetched_bytes{};
};

/// It is kept in memory, and threads may share it.
class Ledger {
 public:
  explicit Ledger(const Quotas& quotas);

  /// One connection's. A request is counted whole, or not at all.
  class Account {
   public:
    Account(Ledger& ledger, const Address& address) : ledger_(ledger), address_(address) {}

    /// Makes a fetch part of the next request for items.
    void add_fetch(uint64_t bytes) { fetch_ = bytes; }

    channel::Admission admit(uint64_t items, Clock::time_point now);

    /// For work that comes before the items. It allows some times as much, as not all gets used.
    channel::Admission admit_ahead(uint64_t rows, Clock::time_point now);

   private:
    Ledger& ledger_;
    Address address_;
    uint64_t fetch_ = 0;
    uint64_t items_ = 0;
    uint64_t rows_ = 0;
  };

 private:
  // One thing that is counted.
  struct Meter {
    channel::Admission judge(const Address& address, uint64_t count, Clock::time_point now);
    void add(const Address& address, uint64_t count, Clock::time_point now);

    channel::Admission::Verdict over_own;
    channel::Admission::Verdict over_all;
    uint64_t per_connection = 0;
    uint64_t per_network = 0;
    uint64_t in_all = 0;
    Tally own{};
    Tally all{};  // Under one address, so that a crowd of networks cannot make it forget.
  };

  void allow_fetches_of(uint64_t bytes);

  Rates fetch_rates_;
  std::mutex mutex_;  // Guards the rest.
  Meter items_;
  Meter rows_;
  Meter fetched_;
};

}  // namespace halftree::net
