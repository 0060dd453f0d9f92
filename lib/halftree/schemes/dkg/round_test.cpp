#include "halftree/schemes/dkg/round.hpp"

#include "halftree/schemes/dkg/circuit.hpp"
#include "testing/catch.hpp"
#include "testing/parties.hpp"
#include "testing/random.hpp"

namespace halftree::dkg {
namespace {

using arith::Group;

TEST_CASE("a mask is a fair bit, and each share of it chooses one of the peer's two pads") {
  constexpr size_t kCount = 300;
  std::array<Masks, 2> masks;
  const auto outcomes = testing::run_both([&](channel::Session& session, unsigned party) {
    masks[party] = Supply(session, party, ot::BaseOt::post_quantum).take(kCount);
  });
  REQUIRE((outcomes[0].ok() && outcomes[1].ok()));
  size_t ones = 0;
  for (size_t i = 0; i < kCount; ++i) {
    ones += masks[0].bits[i] ^ masks[1].bits[i];
    for (const unsigned party : {0, 1}) {
      const Masks& other = masks[1 - party];
      REQUIRE(masks[party].chosen[i] == other.offered[masks[party].bits[i]][i]);
      REQUIRE(other.offered[0][i] != other.offered[1][i]);
    }
  }
  CHECK((ones > 100 && ones < 200));
}

TEST_CASE("a product is the rows where the bits are set, across refills") {
  const auto [name, length] = GENERATE(table<std::string, size_t>({{"bit", 3}, {"mod:7", 2}}));
  const Group group = Group::parse(name);
  testing::SeededRandom random;
  const std::array<size_t, 4> counts = {0, 1, 16383, 16385};
  const auto shares = [&](const Rows& like) {
    return std::array{like.random(random), like.random(random)};
  };
  std::vector<std::array<Rows, 2>> bits;
  std::vector<std::array<Rows, 2>> rows;
  for (const size_t count : counts) {
    bits.push_back(shares(Rows::bits(1, count)));
    rows.push_back(shares(Rows(group, length, count)));
  }
  std::vector<Rows> found;
  const auto outcomes = testing::run_both([&](channel::Session& session, unsigned party) {
    Supply supply(session, party, ot::BaseOt::post_quantum);
    for (size_t i = 0; i < counts.size(); ++i) {
      Rows sum = opened(session, product(session, supply, bits[i][party], rows[i][party].copy()));
      if (party == 0) found.push_back(std::move(sum));
    }
  });
  REQUIRE(outcomes[0].message + outcomes[1].message == "");
  for (size_t i = 0; i < counts.size(); ++i) {
    const Rows expected = (rows[i][0] + rows[i][1]).where((bits[i][0] + bits[i][1]).bytes());
    CHECK(std::ranges::equal(found[i].bytes(), expected.columns(0, length).bytes()));
  }
}

TEST_CASE("a share that is not below the modulus is refused") {
  const auto outcomes = testing::run_both([](channel::Session& session, unsigned party) {
    Rows share(Group::parse("mod:7"), 1, 1);
    share[0][0] = static_cast<uint8_t>(7 * party);
    opened(session, std::move(share));
  });
  CHECK(outcomes[0].fault == Fault::check);
}

TEST_CASE("a circuit's gates are AND and NOT in every lane") {
  const size_t lanes = GENERATE(1, 1001);
  testing::SeededRandom random;
  const Rows like = Rows::bits(lanes, 3);
  const std::array x = {like.random(random), like.random(random)};
  const std::array y = {like.random(random), like.random(random)};
  std::array z = {like.copy(), like.copy()};
  const auto outcomes = testing::run_both([&](channel::Session& session, unsigned party) {
    Circuit::run(session, party, {}, [&](Circuit& circuit) {
      z[party] =
          circuit.conjunction(circuit.negation(circuit.conjunction(x[party], y[party])), x[party]);
    });
  });
  REQUIRE(outcomes[0].message + outcomes[1].message == "");
  const std::array open = {x[0] + x[1], y[0] + y[1], z[0] + z[1]};
  for (size_t i = 0; i < 3 * lanes; ++i) {
    const auto bit = [&](size_t which) { return open[which].bit(i % 3, i / 3); };
    REQUIRE(bit(2) == (bit(0) & (1 - bit(1))));
  }
}

}  // namespace
}  // namespace halftree::dkg
