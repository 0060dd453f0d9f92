// What every server does for a client around its protocol: the handshake, the hello, the budgets,
// and a line for the log.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "halftree/io/channel/hello.hpp"
#include "halftree/io/channel/session.hpp"
#include "halftree/io/net/ledger.hpp"
#include "halftree/io/net/server.hpp"

namespace halftree::net {

struct Guest {
  channel::Session& session;
  channel::Admit admit;
  /// For work that comes before the items.
  channel::Admit admit_ahead;
  channel::Provisions provisions;
  /// What was done, for the log. It holds no item.
  std::string& summary;
};

struct Application {
  std::function<void(const Guest&)> serve;  ///< On the client's own thread.
  std::function<void()> tidy{};             ///< If set, it runs once a second.
};

/// Threads may share it.
class Host {
 public:
  /// All that a server may replace while it runs. A client keeps what it started with.
  struct Offer {
    Settings settings;
    Application application;
  };

  Host(channel::Hello hello, const Quotas& quotas, Offer offer);

  void replace(Offer offer);
  std::shared_ptr<const Offer> offer();

  struct Record {
    std::string line;
    /// Whether the visit failed for a cause on the server's own machine.
    bool is_own_failure = false;
  };

  /// Serves one client to its end.
  Record receive(Visit& visit);

  /// The part of that from the hello on, over any channel. It throws if the client's run fails.
  void attend(const Offer& offer, channel::Channel& channel, const Address& address,
              channel::Provisions provisions, std::string& summary);

 private:
  channel::Hello hello_;
  Ledger ledger_;
  crypto::SystemRandom random_;
  std::mutex mutex_;  // Guards the next.
  std::shared_ptr<const Offer> offer_;
};

}  // namespace halftree::net
