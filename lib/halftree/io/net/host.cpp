#include "halftree/io/net/host.hpp"

#include <iomanip>

namespace halftree::net {

Host::Host(channel::Hello hello, const Quotas& quotas, Offer offer)
    : hello_(std::move(hello)), ledger_(quotas) {
  replace(std::move(offer));
}

void Host::replace(Offer offer) {
  offer.settings.queues_little = true;
  auto next = std::make_shared<const Offer>(std::move(offer));
  const std::lock_guard lock(mutex_);
  offer_.swap(next);
}

std::shared_ptr<const Host::Offer> Host::offer() {
  const std::lock_guard lock(mutex_);
  return offer_;
}

void Host::attend(const Offer& offer, channel::Channel& channel, const Address& address,
                  channel::Provisions provisions, std::string& summary) {
  channel::Session session(channel, random_, exchange_hello(channel, random_, hello_));
  Ledger::Account account(ledger_, address);
  provisions.origin = network_of(address);
  provisions.add_fetch = [&](uint64_t bytes) { account.add_fetch(bytes); };
  offer.application.serve({session,
                           [&](uint64_t items) { return account.admit(items, Clock::now()); },
                           [&](uint64_t rows) { return account.admit_ahead(rows, Clock::now()); },
                           std::move(provisions), summary});
}

Host::Record Host::receive(Visit& visit) {
  const Clock::time_point start = Clock::now();
  Record record;
  std::string summary;
  std::string outcome = "ok";
  try {
    const std::shared_ptr<const Offer> current = offer();
    visit.converse(current->settings, [&](Connection& connection) {
      attend(*current, connection, visit.address(),
             {.reserve = [&](uint64_t bytes) { return visit.reserve(bytes); },
              .await_client = [&] { connection.await_message(); }},
             summary);
    });
  } catch (const std::exception& error) {
    outcome = concat("failed: ", error.what());
    record.is_own_failure = fault_of(error) == Fault::system;
  }
  const std::chrono::duration<double> taken = Clock::now() - start;
  const channel::Traffic& traffic = visit.traffic();
  record.line = concat(visit.peer(), " ", summary, summary.empty() ? "" : " ",
                       "sent=", traffic.bytes_sent, " received=", traffic.bytes_received,
                       " seconds=", std::fixed, std::setprecision(3), taken.count(), " ", outcome);
  return record;
}

}  // namespace halftree::net
