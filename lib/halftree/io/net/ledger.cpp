#include "halftree/io/net/ledger.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "halftree/core/base/block.hpp"

namespace halftree::net {
namespace {

using channel::Admission;
using Verdict = Admission::Verdict;

// Two of the largest queries and many small ones. To list 10^7 items then takes over three hours,
// and 10^10 half a year.
constexpr uint64_t kItemsPerNetwork = 2'500'000;
// One for every client that a server takes at once, as all may be behind one proxy.
constexpr uint64_t kFetchesPerNetwork = 256;
constexpr uint64_t kBytesPerNetwork = uint64_t{16} << 30;
constexpr uint64_t kNetworksInAll = 10;

uint64_t times(uint64_t count, uint64_t factor, uint64_t extra = 0) {
  return static_cast<uint64_t>(std::min<Uint128>(Uint128{count} * factor + extra, UINT64_MAX));
}

// For a network and in all, where `usual` is the default for a network.
std::pair<uint64_t, uint64_t> limits_of(const Rates& rates, uint64_t usual) {
  const uint64_t per_network = rates.per_network.value_or(usual);
  return {per_network, rates.in_all.value_or(times(std::max(per_network, usual), kNetworksInAll))};
}

uint64_t rows_for(uint64_t items) { return times(items, 8, 4096); }

bool is_granted(const Admission& admission) { return admission.verdict == Verdict::granted; }

}  // namespace

Ledger::Ledger(const Quotas& quotas)
    : fetch_rates_(quotas.fetched_bytes),
      items_{Verdict::over_rate_limit, Verdict::over_total_rate_limit, quotas.items_per_connection},
      rows_{items_.over_own, items_.over_all, rows_for(quotas.items_per_connection)},
      fetched_{Verdict::over_fetch_limit, Verdict::over_total_fetch_limit} {
  std::tie(items_.per_network, items_.in_all) = limits_of(
      quotas.items, std::max(kItemsPerNetwork, times(quotas.items_per_connection, 5) / 2));
  rows_.per_network = rows_for(items_.per_network);
  rows_.in_all = rows_for(items_.in_all);
}

// The defaults never shrink, as fetches of an earlier and larger file may still be counted.
void Ledger::allow_fetches_of(uint64_t bytes) {
  const auto [per_network, in_all] =
      limits_of(fetch_rates_, std::max(kBytesPerNetwork, times(bytes, kFetchesPerNetwork)));
  fetched_.per_network = std::max(fetched_.per_network, per_network);
  fetched_.in_all = std::max(fetched_.in_all, in_all);
}

// Of two limits that are passed, it names the one that holds longer.
Admission Ledger::Meter::judge(const Address& address, uint64_t count, Clock::time_point now) {
  const Clock::duration for_own = own.wait_for(address, count, per_network, now);
  const Clock::duration for_all = std::max(all.wait_for({}, count, in_all, now),
                                           own.wait_for(address, count, in_all - in_all / 2, now));
  const Clock::duration wait = std::max(for_own, for_all);
  if (wait == Clock::duration::zero()) return {};
  const auto seconds = static_cast<uint64_t>(
      wait == Tally::kNever ? 0 : std::chrono::ceil<std::chrono::seconds>(wait).count());
  return wait == for_own ? Admission{over_own, per_network, seconds}
                         : Admission{over_all, in_all, seconds};
}

void Ledger::Meter::add(const Address& address, uint64_t count, Clock::time_point now) {
  own.add(address, count, now);
  all.add({}, count, now);
}

Admission Ledger::Account::admit(uint64_t items, Clock::time_point now) {
  const uint64_t bytes = std::exchange(fetch_, 0);
  const std::lock_guard lock(ledger_.mutex_);
  const uint64_t most = ledger_.items_.per_connection;
  if (items > most - items_) return {Verdict::over_connection_limit, most};
  ledger_.allow_fetches_of(bytes);
  Admission admission = ledger_.items_.judge(address_, items, now);
  if (is_granted(admission)) admission = ledger_.fetched_.judge(address_, bytes, now);
  if (!is_granted(admission)) return admission;
  ledger_.items_.add(address_, items, now);
  ledger_.fetched_.add(address_, bytes, now);
  items_ += items;
  return admission;
}

Admission Ledger::Account::admit_ahead(uint64_t rows, Clock::time_point now) {
  const std::lock_guard lock(ledger_.mutex_);
  const uint64_t most = ledger_.rows_.per_connection;
  if (rows > most - rows_) return {Verdict::over_connection_limit, most};
  const Admission admission = ledger_.rows_.judge(address_, rows, now);
  if (!is_granted(admission)) return admission;
  ledger_.rows_.add(address_, rows, now);
  rows_ += rows;
  return admission;
}

}  // namespace halftree::net
