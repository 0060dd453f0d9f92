#include "halftree/io/net/tally.hpp"

#include <map>

#include "testing/catch.hpp"
#include "testing/random.hpp"

namespace halftree::net {
namespace {

using namespace std::chrono_literals;
using namespace testing;

// The clock starts when the system does, so an hour before this is negative.
constexpr Clock::time_point kStart{};

Address ipv4_client(uint8_t last) {
  return {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, 192, 0, 2, last};
}

Address ipv6_client(uint32_t network, uint64_t host = 0) {
  Address address = {0x20, 0x01, 0x0d, 0xb8};
  store(&address[4], network);
  store(&address[8], host);
  return address;
}

class RateLimit {
 public:
  explicit RateLimit(uint64_t per_hour) : per_hour_(per_hour) {}

  Clock::duration wait_for(const Address& address, uint64_t count, Clock::time_point now) {
    return tally_.wait_for(address, count, per_hour_, now);
  }

  bool take(const Address& address, uint64_t count, Clock::time_point now) {
    if (wait_for(address, count, now) != 0s) return false;
    tally_.add(address, count, now);
    return true;
  }

 private:
  uint64_t per_hour_;
  Tally tally_;
};

TEST_CASE("a rate limit grants all or nothing, and does not overflow", "[net]") {
  const Address client = ipv4_client(1);
  RateLimit limit(10);
  CHECK_FALSE(limit.take(client, 11, kStart));
  CHECK(limit.take(client, 7, kStart));
  CHECK_FALSE(limit.take(client, 4, kStart));
  CHECK_FALSE(limit.take(client, UINT64_MAX - 5, kStart));
  CHECK(limit.take(client, 3, kStart));
  CHECK_FALSE(limit.take(client, 1, kStart));
  CHECK(limit.take(client, 0, kStart));

  CHECK_FALSE(RateLimit(0).take(client, 1, kStart));
  RateLimit widest(UINT64_MAX);
  CHECK(widest.take(client, UINT64_MAX, kStart));
  CHECK_FALSE(widest.take(client, 1, kStart));
}

TEST_CASE("what is taken comes back after 60 to 61 minutes", "[net]") {
  const Address client = ipv4_client(1);
  RateLimit limit(10);
  REQUIRE(limit.take(client, 2, kStart));
  REQUIRE(limit.take(client, 3, kStart + 59s));
  REQUIRE(limit.take(client, 5, kStart + 60s));
  CHECK_FALSE(limit.take(client, 1, kStart + 61min - 1ns));
  CHECK_FALSE(limit.take(client, 6, kStart + 61min));
  CHECK(limit.take(client, 5, kStart + 61min));
  CHECK(limit.take(client, 5, kStart + 62min));
  // Idle hours are not saved up.
  CHECK_FALSE(limit.take(client, 11, kStart + 100h));
  CHECK(limit.take(client, 10, kStart + 100h));
}

TEST_CASE("an IPv4 address has a limit of its own, and an IPv6 /64 shares one", "[net]") {
  RateLimit limit(1);
  CHECK(limit.take(ipv4_client(1), 1, kStart));
  CHECK(limit.take(ipv4_client(2), 1, kStart));
  CHECK_FALSE(limit.take(ipv4_client(1), 1, kStart));

  CHECK(limit.take(ipv6_client(0), 1, kStart));
  // The first and last bits of the host, and a host that looks like a mapped IPv4 address.
  for (const uint64_t host : {uint64_t{0x80}, uint64_t{1} << 56, uint64_t{0x010200c0ffff0000}}) {
    CHECK_FALSE(limit.take(ipv6_client(0, host), 1, kStart));
  }
  CHECK(limit.take(ipv6_client(1 << 24), 1, kStart));  // The last bit of the network.
}

TEST_CASE("no hour passes the limit, and no refusal is without cause", "[net]") {
  constexpr uint64_t kPerHour = 100;
  RateLimit limit(kPerHour);
  SeededRandom random;
  std::array<std::multimap<Clock::time_point, uint64_t>, 3> granted;
  Clock::time_point now = kStart;
  int refusals = 0;
  for (int step = 0; step < 3000; ++step) {
    now += std::chrono::seconds(random.below(step % 200 == 0 ? 8000 : 50));
    const auto network = static_cast<uint32_t>(random.below(3));
    auto& grants = granted.at(network);
    const uint64_t count = random.below(10);
    const auto total_within = [&](Clock::duration time) {
      uint64_t total = count;
      for (auto at = grants.upper_bound(now - time); at != grants.end(); ++at) total += at->second;
      return total;
    };
    if (limit.take(ipv6_client(network, step), count, now)) {
      REQUIRE(total_within(60min) <= kPerHour);
      grants.emplace(now, count);
    } else {
      REQUIRE(total_within(61min) > kPerHour);
      ++refusals;
      const Clock::duration wait = limit.wait_for(ipv6_client(network), count, now);
      REQUIRE(total_within(60min - wait) <= kPerHour);
      REQUIRE(total_within(61min - wait + 1ns) > kPerHour);
    }
  }
  CHECK(refusals > 100);
}

TEST_CASE("a full table takes a new network, and forgets only its oldest", "[net][large]") {
  RateLimit limit(1);
  uint32_t networks = 0;
  while (networks < Tally::kMaxEntries && limit.take(ipv6_client(networks), 1, kStart)) {
    ++networks;
  }
  REQUIRE(networks == Tally::kMaxEntries);
  CHECK_FALSE(limit.take(ipv6_client(0), 1, kStart));

  CHECK(limit.take(ipv6_client(networks), 1, kStart));
  CHECK_FALSE(limit.take(ipv6_client(networks), 1, kStart));
  CHECK_FALSE(limit.take(ipv6_client(1), 1, kStart));
  CHECK(limit.take(ipv6_client(0), 1, kStart));
  CHECK_FALSE(limit.take(ipv6_client(2), 1, kStart));
  CHECK(limit.take(ipv6_client(networks), 1, kStart + 61min));
}

}  // namespace
}  // namespace halftree::net
