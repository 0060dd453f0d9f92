#include "halftree/io/net/ledger.hpp"

#include <atomic>

#include "halftree/core/base/pipeline.hpp"
#include "testing/catch.hpp"

namespace halftree::net {
namespace {

using namespace std::chrono_literals;
using namespace testing;
using channel::Admission;
using Verdict = Admission::Verdict;

constexpr uint64_t kGigabyte = 1'000'000'000;

// Each request is a connection of its own.
struct Books {
  explicit Books(const Quotas& quotas = {}) : ledger(quotas) {}

  Admission ask(uint8_t client, uint64_t items, uint64_t bytes = 0) {
    Ledger::Account account(ledger, {0x20, client});
    account.add_fetch(bytes);
    return account.admit(items, now);
  }

  // How many such requests are granted, up to 100,000.
  int grants(uint8_t client, uint64_t items, uint64_t bytes = 0) {
    int count = 0;
    while (count < 100'000 && ask(client, items, bytes).verdict == Verdict::granted) ++count;
    return count;
  }

  Ledger ledger;
  Clock::time_point now{};
};

std::string words_of(const Admission& admission) {
  return refusal<PeerError>([&] { require_granted(admission); });
}

TEST_CASE("the defaults allow the largest query and 200 more, each with a fetch", "[net]") {
  const uint64_t encoding = GENERATE(uint64_t{1000}, 7 * kGigabyte / 10, 100 * kGigabyte);
  Books books;
  CHECK(books.ask(1, 1'000'000, encoding).verdict == Verdict::granted);
  CHECK(books.grants(1, 1024, encoding) >= 200);
}

TEST_CASE("the defaults bound one address, and all of them", "[net]") {
  Books books;
  CHECK(books.grants(0, 500'000) == 5);
  CHECK(books.grants(0, 0, kGigabyte) == 256);
  CHECK(books.ask(0, 1).verdict == Verdict::over_rate_limit);
  CHECK(books.ask(0, 0, kGigabyte).verdict == Verdict::over_fetch_limit);
  for (uint8_t client = 1; client < 10; ++client) {
    CHECK(books.grants(client, 500'000) == 5);
    CHECK(books.grants(client, 0, kGigabyte) == 256);
  }
  CHECK(books.ask(10, 1).verdict == Verdict::over_total_rate_limit);
  CHECK(books.ask(10, 0, kGigabyte).verdict == Verdict::over_total_fetch_limit);
  CHECK(books.ask(10, 0).verdict == Verdict::granted);
}

TEST_CASE("a default rises with the limit before it, and never falls", "[net]") {
  CHECK(Books({.items_per_connection = 100'000'000}).grants(1, 50'000'000) == 5);
  CHECK(Books({.items_per_connection = 10}).grants(1, 10) == 100'000);
  CHECK(Books({.items = {1'000'000'000}}).grants(1, 1'000'000) == 1000);
  Books strict({.items = {3}});
  for (uint8_t client = 0; client < 100; ++client) REQUIRE(strict.grants(client, 1) == 3);
  CHECK(Books({.items_per_connection = UINT64_MAX}).ask(1, UINT64_MAX / 4).verdict ==
        Verdict::granted);

  Books shrinking;
  REQUIRE(shrinking.ask(1, 0, 100 * kGigabyte).verdict == Verdict::granted);
  CHECK(shrinking.ask(1, 0, 1000).verdict == Verdict::granted);
}

TEST_CASE("one address has at most half of a limit in all", "[net]") {
  Books books({.items = {100, 10}, .fetched_bytes = {.in_all = 1000}});
  for (const uint8_t client : {1, 2}) {
    CHECK(books.grants(client, 1) == 5);
    CHECK(books.grants(client, 0, 100) == 5);
  }
  CHECK_THAT(words_of(books.ask(3, 1)), says("10 items") && says("raise `total-rate-limit`"));
  CHECK_THAT(words_of(books.ask(3, 0, 1)), says("1000 bytes") && says("raise `total-fetch-limit`"));
}

TEST_CASE("a refusal says when to come back, and costs nothing", "[net]") {
  Books books({.items = {10}, .fetched_bytes = {100}});
  books.ask(1, 4);
  books.now += 20min;
  books.ask(1, 4, 60);
  books.now += 10min;
  CHECK_THAT(words_of(books.ask(1, 6, 40)), says("again in 31 min") && says("raise `rate-limit`"));
  CHECK_THAT(words_of(books.ask(1, 7)), says("again in 51 min"));
  CHECK_THAT(words_of(books.ask(1, 2, 41)), says("again in 51 min") && says("raise `fetch-limit`"));
  CHECK_THAT(words_of(books.ask(1, 11)), says("ask for less") && !says("again"));
  CHECK(books.ask(1, 2, 40).verdict == Verdict::granted);
  books.now += 31min;
  CHECK(books.grants(1, 1) == 4);
}

TEST_CASE("threads share a ledger, though their times come out of order", "[net]") {
  Ledger ledger({.items = {1000}});
  std::atomic<int> granted = 0;
  for_each_range(4, 4000, 1, [&](size_t i, size_t /*size*/) {
    const Clock::time_point now(std::chrono::seconds(i * 7 % 200));
    if (Ledger::Account(ledger, {}).admit(1, now).verdict == Verdict::granted) ++granted;
  });
  CHECK(granted == 1000);
  CHECK(Ledger::Account(ledger, {}).admit(1000, Clock::time_point(2h)).verdict == Verdict::granted);
}

}  // namespace
}  // namespace halftree::net
