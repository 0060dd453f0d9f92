#include "halftree/jobs/run/serving.hpp"

#include <ctime>
#include <iomanip>
#include <system_error>

#include "halftree/jobs/run/link.hpp"
#include "halftree/jobs/run/log.hpp"

namespace halftree::jobs {
namespace {

using std::chrono::seconds;

constexpr uint64_t kMaxConnections = 4096;
constexpr uint64_t kMaxSeconds = uint64_t{30} * 24 * 3600;
// With no `max-time`, a connection that keeps up this pace is never out of time.
constexpr uint64_t kLeastBytesPerSecond = uint64_t{16} << 10;

std::string utc_now() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  return concat(std::put_time(gmtime_r(&now, &parts), "%FT%TZ"));
}

net::Quotas quotas_from(const Arguments& arguments) {
  const auto given = [&](std::string_view name, auto read) -> std::optional<uint64_t> {
    if (!arguments.declares(name) || !arguments.has(name)) return std::nullopt;
    return (arguments.*read)(name, 1, UINT64_MAX);
  };
  return {arguments.number("max-items", 1, UINT64_MAX),
          {given("rate-limit", &Arguments::number), given("total-rate-limit", &Arguments::number)},
          {given("fetch-limit", &Arguments::size), given("total-fetch-limit", &Arguments::size)}};
}

net::ServerLimits limits_from(const Arguments& arguments) {
  const seconds timeout(arguments.number("timeout", 1, net::kMaxTimeout.count()));
  return {.connections = arguments.number("max-connections", 1, kMaxConnections),
          .per_network = arguments.number("max-per-address", 1, kMaxConnections),
          .spares_loopback = !arguments.has("max-per-address"),
          .time = seconds(arguments.number("max-time", 1, kMaxSeconds)),
          .bytes_per_second = arguments.has("max-time") ? UINT64_MAX : kLeastBytesPerSecond,
          .idle = net::milliseconds(timeout) / 3,
          .memory = arguments.size("work-memory", 1, UINT64_MAX)};
}

void serve_one(Call& call, net::Host& host) {
  net::LentConduit conduit(*call.loan());
  std::string summary;
  try {
    host.attend(*host.offer(), conduit, {}, {}, summary);
  } catch (const std::exception& failure) {
    conduit.abandon(fault_of(failure));
    throw;
  }
  conduit.close();
  call.count_traffic(conduit.traffic());
  log::note(summary);
}

}  // namespace

Options serving_options(const std::string& base_ot, const std::string& work_memory) {
  return link_options(Station::server) +
         Options{
             {"base-ot", "KIND", "Which a client may use: pq, classical or any", 0, base_ot},
             {"max-items", "N", "Answer at most N items on one connection", 0, "1000000"},
             {"rate-limit", "N",
              "Answer at most N items an hour for one address (default: 2500000)"},
             {"total-rate-limit", "N", "The same for all addresses together (default: 25000000)"},
             {"work-memory", "SIZE", "Hold at most SIZE for clients' work; more wait", 0,
              work_memory},
             {"max-connections", "N", "Serve at most N clients at once; more wait", 0, "256"},
             {"max-per-address", "N",
              "At most N from one address, or by default any from loopback; more wait", 0, "32"},
             {"max-time", "SECONDS",
              "End a connection after this long; unless given, each 16K moved adds 1 s", 0, "3600"},
             {"grace", "SECONDS", "Let clients finish for this long after SIGTERM", 0, "3"},
         };
}

Options fetch_options() {
  return {{"fetch-limit", "SIZE",
           "Send at most SIZE an hour to one address (default: 256 fetches, or 16G)"},
          {"total-fetch-limit", "SIZE",
           "The same for all addresses together (default: ten times that)"}};
}

std::optional<ot::BaseOt> only_base_ot(const Arguments& arguments) {
  return arguments.choice<std::optional<ot::BaseOt>>("base-ot",
                                                     {{"pq", ot::BaseOt::post_quantum},
                                                      {"classical", ot::BaseOt::classical},
                                                      {"any", std::nullopt}});
}

void run_server(Call& call, const channel::Hello& hello,
                const std::function<Application()>& load) try {
  const net::ServerLimits limits = limits_from(call);
  const net::Quotas quotas = quotas_from(call);
  const seconds grace(call.number("grace", 0, kMaxSeconds));
  Link link(call, call.loan());
  net::Host host(hello, quotas, {std::move(link.settings), load()});
  if (link.loan != nullptr) return serve_one(call, host);

  net::Listener listener(link.endpoint, host.offer()->settings);
  announce(listener.bound(), /*is_server=*/true);
  call.end_setup();
  Scope scope = Scope::current();
  expects(scope.observer != nullptr, "a server has an observer, which can stop it");
  scope.stop = {};  // Clients get their grace.
  const auto say = [&](log::Level level, std::string_view message) {
    scope.observer->say(level, concat(utc_now(), " ", message));
  };
  std::mutex counting;
  const auto handle = [&](net::Visit& visit) {
    const Scope::Entry entry(scope);
    const net::Host::Record record = host.receive(visit);
    say(record.is_own_failure ? log::Level::error : log::Level::note, record.line);
    const std::lock_guard lock(counting);
    call.count_traffic(visit.traffic());
  };
  net::Server server(listener, limits, handle, std::bind_front(say, log::Level::error));

  for (Observer::Order order{}; order != Observer::Order::stop;
       order = scope.observer->await_order()) {
    if (const auto offer = host.offer(); offer->application.tidy) offer->application.tidy();
    if (order != Observer::Order::reload) continue;
    try {
      host.replace({Link(call, nullptr).settings, load()});
      say(log::Level::note, "reloaded");
    } catch (const std::exception& error) {
      say(log::Level::error, concat("not reloaded, so serving as before: ", error.what()));
    }
  }
  say(log::Level::note, "stopping");
  server.stop(grace);
  call.end_serving();
} catch (const std::system_error& error) {
  throw SystemError("cannot start the server's threads (", error.code().message(),
                    "); raise the system's limits on threads and memory");
}

}  // namespace halftree::jobs
