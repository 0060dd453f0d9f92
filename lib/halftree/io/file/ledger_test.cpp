#include "halftree/io/file/ledger.hpp"

#include <thread>

#include "testing/catch.hpp"
#include "testing/files.hpp"
#include "testing/parties.hpp"

namespace halftree::file {
namespace {

using namespace testing;
namespace fs = std::filesystem;

struct Kept {
  Kept() { fs::create_directory(folder / "ledger"); }

  Token renewed(const Token& token) const {
    Token next;
    ledger.renew(token, "remedy", [&](const Token& given) { next = given; });
    return next;
  }

  std::string verdict(const Token& token) const {
    return refusal([&] { ledger.require(token, "remedy"); });
  }

  std::string settled(const std::optional<Token>& token, std::string_view use) const {
    return refusal([&] { ledger.settle(id, token, bytes_of(use), "remedy"); });
  }

  void back_up(fs::copy_options how) const {
    fs::copy(folder / "ledger", folder / "backup", how | fs::copy_options::recursive);
  }

  void restore() const {
    fs::remove_all(folder / "ledger");
    fs::rename(folder / "backup", folder / "ledger");
  }

  TempFolder folder;
  Ledger ledger{folder / "ledger"};
  Block id{1, 2};
};

TEST_CASE_METHOD(Kept, "Renewing a token ends it, and no other file's", "[file]") {
  const Token other = ledger.issue_for_this_boot();
  const Token first = ledger.issue_for_this_boot();
  const Token second = renewed(first);
  CHECK_THAT(verdict(first), says("has been used since") && says("; remedy"));
  CHECK_THROWS_AS(renewed(first), BadInput);
  CHECK(verdict(second) == "(accepted)");
  ledger.forget(second);
  CHECK_THAT(verdict(second), says("no entry"));
  CHECK(verdict(other) == "(accepted)");
}

TEST_CASE_METHOD(Kept, "Of the two tokens that a crash leaves, one goes on", "[file]") {
  std::array tokens = {ledger.issue_for_this_boot(), Token{}};
  const auto crash = [&](const Token& next) {
    tokens[1] = next;
    throw SystemError("crash");
  };
  CHECK_THROWS_AS(ledger.renew(tokens[0], "remedy", crash), SystemError);
  const size_t first = GENERATE(0, 1);
  CHECK(verdict(renewed(tokens[first])) == "(accepted)");
  for (const Token& token : tokens) CHECK_THAT(verdict(token), says("has been used since"));
}

TEST_CASE_METHOD(Kept, "A restored ledger brings back no token", "[file]") {
  const Token renewable = ledger.issue_for_this_boot();
  const Token lasting = ledger.issue(id);
  back_up(GENERATE(fs::copy_options::none, fs::copy_options::create_hard_links));
  renewed(renewable);
  CHECK(settled(lasting, "a") == "(accepted)");
  restore();
  CHECK_THAT(verdict(renewable), says("restored backup"));
  CHECK_THAT(settled(lasting, "b"), says("restored backup"));
}

TEST_CASE_METHOD(Kept, "Only a lasting token outlasts a restart", "[file]") {
  CHECK(ledger.issue(id).boot == Block{});
  Token token = ledger.issue_for_this_boot();
  token.boot.low ^= 1;
  CHECK_THAT(verdict(token), says("before a restart"));
}

TEST_CASE_METHOD(Kept, "A token is settled on one use, which may be repeated", "[file]") {
  const auto token = GENERATE(true, false) ? std::optional(ledger.issue(id)) : std::nullopt;
  for (int i = 0; i < 2; ++i) {
    CHECK(settled(token, "a") == "(accepted)");
    CHECK_THAT(settled(token, "b"), says("has been used since"));
    CHECK_THAT(settled(std::nullopt, "b"), says("has been used since"));
  }
}

TEST_CASE_METHOD(Kept, "Of uses that race, one succeeds", "[file]") {
  const Token renewable = ledger.issue_for_this_boot();
  const auto lasting = GENERATE(true, false) ? std::optional(ledger.issue(id)) : std::nullopt;
  std::array<Outcome, 4> renewals;
  std::array<std::string, 4> settlements;
  {
    std::array<std::jthread, 4> threads;
    for (size_t i = 0; i < threads.size(); ++i) {
      threads[i] = std::jthread([&, i] {
        renewals[i] = outcome_of([&] { renewed(renewable); });
        settlements[i] = settled(lasting, concat(i));
      });
    }
  }
  CHECK(std::ranges::count_if(renewals, &Outcome::ok) == 1);
  CHECK(std::ranges::count(settlements, "(accepted)") == 1);
}

}  // namespace
}  // namespace halftree::file
