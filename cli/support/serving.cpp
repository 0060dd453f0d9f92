#include "support/serving.hpp"

#include <sys/resource.h>

#include <csignal>
#include <ctime>
#include <iomanip>

#include "halftree/net/rate_limit.hpp"
#include "halftree/net/server.hpp"
#include "support/link.hpp"
#include "support/log.hpp"
#include "support/open_files.hpp"

namespace halftree::cli {
namespace {

using Verdict = channel::Admission::Verdict;
using std::chrono::seconds;

constexpr uint64_t kMaxConnections = 4096;
constexpr uint64_t kMaxSeconds = uint64_t{30} * 24 * 3600;

std::string utc_now() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  return concat(std::put_time(gmtime_r(&now, &parts), "%FT%TZ"));
}

// Threads that start later inherit the mask, so only sigtimedwait takes these.
sigset_t hold_signals(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  pthread_sigmask(SIG_BLOCK, &set, nullptr);
  return set;
}

void prepare_to_serve() {
  (void)std::signal(SIGPIPE, SIG_IGN);  // Losing the log's reader stops no query.
  allow_many_files();
}

// The limits on items, times `factor` and plus `extra`.
class Allowance {
 public:
  Allowance(const Arguments& arguments, uint64_t factor, uint64_t extra) {
    const auto limit = [&](std::string_view name) {
      return static_cast<uint64_t>(std::min<Uint128>(
          Uint128{arguments.number(name, 1, UINT64_MAX)} * factor + extra, UINT64_MAX));
    };
    per_connection_ = limit("--max-items");
    if (arguments.has("--rate-limit")) rate_.emplace(limit("--rate-limit"));
  }

  channel::Admit admit_for(const net::Address& address) {
    return [this, address, left = per_connection_](uint64_t items) mutable -> channel::Admission {
      if (items > left) return {Verdict::over_connection_limit, per_connection_};
      if (rate_ && !rate_->take(address, items, net::Clock::now())) {
        return {Verdict::over_rate_limit, rate_->per_hour()};
      }
      left -= items;
      return {};
    };
  }

 private:
  uint64_t per_connection_;
  std::optional<net::RateLimit> rate_;
};

// All that SIGHUP replaces.
struct Loaded {
  Link link;
  Application application;
};

class Host {
 public:
  Host(Call& call, const channel::Hello& hello, const std::function<Application()>& load)
      : call_(call), hello_(hello), load_(load), items_(call, 1, 0), ahead_(call, 8, 4096) {
    reload();
  }

  void reload() {
    auto next = std::make_shared<Loaded>(Loaded{Link(call_), load_()});
    next->link.settings.queues_little = true;
    const std::lock_guard lock(mutex_);
    loaded_ = std::move(next);
  }

  std::shared_ptr<const Loaded> loaded() {
    const std::lock_guard lock(mutex_);
    return loaded_;
  }

  void handle(net::Visit& visit) {
    const auto start = net::Clock::now();
    std::string summary;
    std::string outcome = "ok";
    try {
      const std::shared_ptr<const Loaded> current = loaded();
      visit.converse(current->link.settings, [&](net::Connection& connection) {
        channel::Session session(connection, random_, exchange_hello(connection, random_, hello_));
        current->application.serve({session, items_.admit_for(visit.address()),
                                    ahead_.admit_for(visit.address()), summary});
      });
    } catch (const std::exception& error) {
      outcome = concat("failed: ", error.what());
    }
    const std::chrono::duration<double> taken = net::Clock::now() - start;
    const channel::Traffic& traffic = visit.traffic();
    log::note(utc_now(), " ", visit.peer(), " ", summary, summary.empty() ? "" : " ",
              "sent=", traffic.bytes_sent, " received=", traffic.bytes_received,
              " seconds=", std::fixed, std::setprecision(3), taken.count(), " ", outcome);
    const std::lock_guard lock(mutex_);
    call_.count_traffic(traffic);
  }

 private:
  Call& call_;
  const channel::Hello& hello_;
  const std::function<Application()>& load_;
  Allowance items_, ahead_;
  crypto::SystemRandom random_;
  std::mutex mutex_;  // Guards the next, and the call's traffic.
  std::shared_ptr<const Loaded> loaded_;
};

}  // namespace

Options serving_options(const std::string& base_ot) {
  return link_options(Station::server) +
         Options{
             {"--base-ot", "KIND", "Which a client may use: pq, classical or any", 0, base_ot},
             {"--max-items", "N", "Answer at most N items on one connection", 0, "1000000"},
             {"--rate-limit", "N", "Answer at most N items an hour for one address (default: off)"},
             {"--max-connections", "N", "Serve at most N clients at once; more wait", 0, "256"},
             {"--max-per-address", "N",
              "At most N of them from one address; by default, any number from loopback", 0, "32"},
             {"--max-time", "SECONDS", "End a connection after this long", 0, "3600"},
             {"--grace", "SECONDS", "Let clients finish for this long after SIGTERM", 0, "3"},
         };
}

std::optional<ot::BaseOt> only_base_ot(const Arguments& arguments) {
  return arguments.choice<std::optional<ot::BaseOt>>("--base-ot",
                                                     {{"pq", ot::BaseOt::post_quantum},
                                                      {"classical", ot::BaseOt::classical},
                                                      {"any", std::nullopt}});
}

void run_server(Call& call, const channel::Hello& hello, const std::function<Application()>& load) {
  const net::ServerLimits limits{
      .connections = call.number("--max-connections", 1, kMaxConnections),
      .per_network = call.number("--max-per-address", 1, kMaxConnections),
      .spares_loopback = !call.has("--max-per-address"),
      .time = seconds(call.number("--max-time", 1, kMaxSeconds)),
      .idle =
          net::milliseconds(seconds(call.number("--timeout", 1, net::kMaxTimeout.count()))) / 3};
  const seconds grace(call.number("--grace", 0, kMaxSeconds));
  prepare_to_serve();
  hold_signals({SIGHUP});
  Host host(call, hello, load);

  const sigset_t signals = hold_signals({SIGHUP, SIGINT, SIGTERM});
  net::Listener listener(host.loaded()->link.endpoint, host.loaded()->link.settings);
  announce(listener.bound());
  call.end_setup();
  net::Server server(
      listener, limits, [&](net::Visit& visit) { host.handle(visit); },
      [](std::string_view complaint) { log::write(log::Level::error, complaint); });

  constexpr timespec kTick{1, 0};
  for (int signal = 0; signal != SIGINT && signal != SIGTERM;
       signal = sigtimedwait(&signals, nullptr, &kTick)) {
    if (const auto loaded = host.loaded(); loaded->application.tidy) loaded->application.tidy();
    if (signal != SIGHUP) continue;
    try {
      host.reload();
      log::note(utc_now(), " reloaded");
    } catch (const std::exception& error) {
      log::write(log::Level::error,
                 concat(utc_now(), " not reloaded, so serving as before: ", error.what()));
    }
  }
  log::note(utc_now(), " stopping");
  server.stop(grace);
}

}  // namespace halftree::cli
