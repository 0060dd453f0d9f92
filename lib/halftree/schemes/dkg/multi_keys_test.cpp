#include "halftree/schemes/dkg/multi_keys.hpp"

#include "testing/catch.hpp"
#include "testing/parties.hpp"
#include "testing/shared_points.hpp"

namespace halftree::dkg {
namespace {

using arith::Group;
using fss::MultiKey;
using fss::MultiShape;
using fss::Scheme;
using testing::SharedPoints;

struct Pairs {
  std::array<std::vector<MultiKey>, 2> keys;
  std::array<testing::Outcome, 2> outcomes;
};

Pairs pairs_for(const MultiShape& shape, const SharedPoints& points, int safety = 40) {
  Pairs pairs;
  pairs.outcomes = testing::run_both([&](channel::Session& session, unsigned party) {
    pairs.keys[party] = generate_multi_keys(session, party, {.threads = 2}, shape,
                                            points.alphas[party], points.betas[party], safety);
  });
  return pairs;
}

void require_right(const MultiShape& shape, const SharedPoints& points) {
  Pairs pairs = pairs_for(shape, points);
  REQUIRE(pairs.outcomes[0].message + pairs.outcomes[1].message == "");
  REQUIRE(pairs.keys[0].size() * shape.points() == points.alphas[0].size());
  size_t wrong = 0;
  for (size_t i = 0; i < pairs.keys[0].size(); ++i) {
    const auto view = [&](unsigned party) {
      const auto key = std::make_shared<MultiKey>(std::move(pairs.keys[party][i]));
      shape.require_elements(key->bytes());
      return fss::Keys{{shape.single(), party, key->hash_key}, {}, key};
    };
    if (points.table(view(0), view(1)) != points.table(i * shape.points(), shape.points())) ++wrong;
  }
  REQUIRE(wrong == 0);
}

MultiShape shape_of(Scheme scheme, unsigned bits, const std::string& group, uint32_t points) {
  return {fss::Function::point, scheme, bits, Group::parse(group), points};
}

TEST_CASE("every pair of shares of two small points, and all three points, give right keys",
          "[large]") {
  const Scheme scheme = GENERATE(Scheme::sum, Scheme::big_state);
  testing::SeededRandom random;
  std::array<std::vector<Index>, 2> shares;
  for (Index all = 0; all < 256; ++all) {
    shares[0].insert(shares[0].end(), {all & 3, all >> 2 & 3});
    shares[1].insert(shares[1].end(), {all >> 4 & 3, all >> 6});
  }
  const MultiShape two = shape_of(scheme, 2, "xor1024", 2);
  require_right(two, SharedPoints(two.single(), shares, random));

  std::vector<Index> alphas;
  for (Index all = 0; all < 512; ++all)
    alphas.insert(alphas.end(), {all & 7, all >> 3 & 7, all >> 6});
  const MultiShape three = shape_of(scheme, 3, "xor1024", 3);
  require_right(three, SharedPoints::of(three.single(), alphas, random));
}

// The first point is repeated, and has a neighbour in its leaf and another in the next.
std::vector<Index> crowded(const MultiShape& shape, testing::SeededRandom& random) {
  std::vector<Index> alphas = random.points(shape.single().bits(), shape.points());
  const std::array<Index, 3> steps = {0, 1, shape.single().slots()};
  for (size_t i = 0; i < steps.size() && i + 1 < alphas.size(); ++i)
    alphas[alphas.size() - 1 - i] = (alphas[0] ^ steps[i]) & last_index(shape.single().bits());
  return alphas;
}

TEST_CASE("big-state without a dealer is right in each kind of group") {
  const auto [group, bits] = GENERATE(table<std::string, unsigned>(
      {{"bit", 2}, {"bit", 18}, {"u8", 15}, {"u128", 11}, {"xor24", 13}, {"mod:6", 11}}));
  CAPTURE(group, bits);
  testing::SeededRandom random;
  const MultiShape shape = shape_of(Scheme::big_state, bits, group, 5);
  require_right(shape, SharedPoints::of(shape.single(), crowded(shape, random), random));
}

TEST_CASE("big-state without a dealer is right around a byte of signs, a job and the limit",
          "[large]") {
  const auto [group, bits, points] =
      GENERATE(table<std::string, unsigned, uint32_t>({{"u64", 12, 1},
                                                       {"u64", 12, 7},
                                                       {"u64", 12, 8},
                                                       {"u64", 12, 9},
                                                       {"u64", 3, 9},
                                                       {"u32", 21, 4},
                                                       {"xor4096", 9, 33},
                                                       {"mod:18446744073709551557", 12, 17},
                                                       {"u64", 13, kMaxBigStatePoints}}));
  CAPTURE(group, bits, points);
  testing::SeededRandom random;
  const MultiShape shape = shape_of(Scheme::big_state, bits, group, points);
  require_right(shape, SharedPoints::of(shape.single(), crowded(shape, random), random));
}

TEST_CASE("neither the traffic nor the tables show whether points repeat") {
  testing::SeededRandom random;
  const MultiShape shape = shape_of(Scheme::big_state, 12, "u64", 8);
  const auto run = [&](const std::vector<Index>& alphas) {
    return pairs_for(shape, SharedPoints::of(shape.single(), alphas, random));
  };
  const Pairs alike = run(std::vector<Index>(8, 77));
  CHECK(alike.outcomes[0].traffic == run(random.points(12, 8)).outcomes[0].traffic);
  // Seven rows of most tables have no node. Random bytes have no three zeros in a row.
  CHECK(std::ranges::search_n(alike.keys[0].at(0).bytes(), 3, 0).empty());
}

TEST_CASE("a sketch with too few sums gives an error, and no keys") {
  testing::SeededRandom random;
  const MultiShape shape = shape_of(Scheme::big_state, 12, "xor1024", 4);
  const Pairs pairs =
      pairs_for(shape, SharedPoints::of(shape.single(), random.points(12, 4), random), -5);
  for (const testing::Outcome& outcome : pairs.outcomes) {
    CHECK(outcome.fault == Fault::check);
    CHECK_THAT(outcome.message, testing::says("could not be told apart"));
  }
}

TEST_CASE("schemes that need a dealer, and too many points, are refused") {
  const auto refusal = [](Scheme scheme, unsigned bits, uint32_t points) {
    return testing::refusal([&] { shape_for(scheme, bits, Group::parse("u64"), points); });
  };
  CHECK_THAT(refusal(Scheme::okvs, 20, 5), testing::says("need a dealer"));
  CHECK_THAT(refusal(Scheme::batch_code, 20, 5), testing::says("need a dealer"));
  CHECK_THAT(refusal(Scheme::big_state, 20, 1025), testing::says("at most 256"));
  CHECK_THAT(refusal(Scheme::big_state, 37, 5), testing::says("36 bits"));
  const auto best_scheme = [](uint32_t points) {
    return shape_for({}, 20, Group::parse("u64"), points).scheme();
  };
  CHECK(best_scheme(2) == Scheme::sum);
  CHECK(best_scheme(256) == Scheme::big_state);
  CHECK(best_scheme(257) == Scheme::sum);
}

}  // namespace
}  // namespace halftree::dkg
