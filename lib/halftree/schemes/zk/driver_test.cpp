// Proofs over a VOLE that is made as they go.
#include "halftree/schemes/silent/stream.hpp"
#include "halftree/schemes/zk/proof.hpp"
#include "testing/catch.hpp"
#include "testing/editor.hpp"
#include "testing/liar.hpp"
#include "testing/plain_gold.hpp"

namespace halftree::zk {
namespace {

using namespace testing;

Supply vole_for(channel::Session& session, bool is_prover) {
  return [&session, is_prover](uint64_t count) {
    const silent::Role role = is_prover ? silent::Role::receiver : silent::Role::sender;
    return silent::Stream(session, {silent::Type::gold384, role, count});
  };
}

// What one party saw.
struct View {
  std::vector<Wire> wires;
  std::vector<uint64_t> segments;
  std::vector<Block> challenges;
  Field delta;
};

// Three sections, of 2, 0 and 3 segments.
View prove_powers(channel::Session& session, bool is_prover, const Lies& last_lies = {}) {
  View view{};
  Wire latest{};
  const auto statement = [&](Circuit& circuit, uint64_t i) {
    Liar liar(circuit, i == 2 ? last_lies : Lies{});
    latest = liar.square_repeatedly(liar.commit({{i + 2}}), 4);
  };
  const auto after = [&](uint64_t i, const Block& challenge) {
    view.wires.push_back(latest);
    view.segments.push_back(i);
    view.challenges.push_back(challenge);
  };
  view.delta = *prove(session, is_prover, 4,
                      {{2, statement, after}, {0, nullptr, nullptr}, {3, statement, after}},
                      vole_for(session, is_prover));
  return view;
}

TEST_CASE("Sections are proved in order, and leave commitments under the verifier's Delta",
          "[zk]") {
  View prover;
  View verifier;
  const auto outcomes =
      run_parties([&](channel::Session& s) { prover = prove_powers(s, true); },
                  [&](channel::Session& s) { verifier = prove_powers(s, false); });
  REQUIRE(outcomes[0].message + outcomes[1].message == "");
  REQUIRE(prover.segments == std::vector<uint64_t>{0, 1, 0, 1, 2});
  REQUIRE(verifier.segments == prover.segments);
  CHECK(verifier.challenges == prover.challenges);
  CHECK(prover.delta == Field{});
  CHECK(verifier.delta != Field{});
  for (size_t i = 0; i < prover.wires.size(); ++i) {
    const Field value = plain::squared(Field{{prover.segments[i] + 2}}, 4);
    CHECK(prover.wires[i].value == value);
    CHECK(prover.wires[i].mac == plain::multiply_add(value, verifier.delta, verifier.wires[i].mac));
  }
}

TEST_CASE("A false power in the last segment of the last section is caught", "[zk]") {
  const auto outcomes =
      run_parties([](channel::Session& s) { prove_powers(s, true, {{2, Field::one()}}); },
                  [](channel::Session& s) { prove_powers(s, false); });
  CHECK(caught(outcomes[1], "proof fails"));
}

// A prover has a say in the values of its VOLE. If it knew a segment's weights before those were
// fixed, it could commit to errors whose weighted sum is zero.
TEST_CASE("A challenge cannot be known before the VOLE", "[zk]") {
  const auto challenge_with = [](uint64_t verifiers_seed) {
    std::array<Block, 2> challenges{};
    const auto play = [&](channel::Session& session, size_t party) {
      prove(session, party == 0, 2,
            {{1, [](Circuit& circuit, uint64_t /*i*/) { circuit.publish(Field::one()); },
              [&](uint64_t /*i*/, const Block& challenge) { challenges[party] = challenge; }}},
            vole_for(session, party == 0));
    };
    const auto outcomes =
        run_parties([&](channel::Session& session) { play(session, 0); },
                    [&](channel::Session& session) {
                      SeededRandom random(verifiers_seed);
                      channel::Session own(session.channel(), random, session.id());
                      play(own, 1);
                    });
    REQUIRE(outcomes[0].message + outcomes[1].message == "");
    REQUIRE(challenges[0] == challenges[1]);
    return challenges[1];
  };
  // The session's id, the prover's randomness and what is published are the same in each.
  const Block first = challenge_with(1);
  CHECK(challenge_with(1) == first);
  CHECK(challenge_with(2) != first);
}

}  // namespace
}  // namespace halftree::zk
