#include "halftree/blocks/tree/ggm.hpp"

#include "testing/catch.hpp"
#include "testing/plain.hpp"
#include "testing/random.hpp"
#include "testing/vectors.hpp"

namespace halftree::tree {
namespace {

using namespace testing;

Blocks kept(std::span<const Block> leaves) { return {leaves.begin(), leaves.end()}; }

// A tree by "Half-Tree", Figures 3 and 5, a node at a time.
struct PlainTree {
  explicit PlainTree(unsigned depth) {
    for (unsigned level = 1; level <= depth; ++level) {
      if (level > 1) leaves = below(leaves, plain::child);
      std::array<Block, 2>& sides = sums.emplace_back();
      for (size_t j = 0; j < leaves.size(); ++j) sides[j % 2] ^= leaves[j];
    }
  }

  template <class Child>
  Blocks below(const Blocks& parents, Child child) const {
    Blocks children;
    for (const Block x : parents) {
      for (const bool right : {false, true}) children.push_back(child(offset, x, right));
    }
    return children;
  }

  Blocks last_level(const Blocks& parents) const {
    return below(parents, [](Block s, Block x, bool right) {
      return plain::hash(s, x ^ plain::times(right, {1, 0}));
    });
  }

  // Each level's sum on the side away from alpha.
  Blocks sums_beside(uint32_t alpha) const {
    Blocks chosen;
    for (size_t i = 0; i < sums.size(); ++i) {
      chosen.push_back(sums[i][1 - (alpha >> (sums.size() - 1 - i) & 1)]);
    }
    return chosen;
  }

  SeededRandom random;
  Block offset = random.draw<Block>();
  Block delta = random.draw<Block>();
  Block k = random.draw<Block>();
  Blocks leaves = {k, delta ^ k};
  std::vector<std::array<Block, 2>> sums;
};

TEST_CASE("cGGM gives the known answers", "[tree][vectors]") {
  const std::vector<Json> cases = known_answers("cggm");
  REQUIRE(cases.size() == 1);
  for (const Json& known : cases) {
    Blocks sums(known["depth"].number());
    Ggm ggm{crypto::CcrHash()};
    CHECK(kept(ggm.correlated(known["delta"].block(), known["k"].block(), sums)) ==
          known["leaves"].blocks());
  }
}

TEST_CASE("cGGM and pcGGM follow their figures, and a level sums to delta (Claim 1)", "[tree]") {
  const unsigned depth = GENERATE(range(1U, 13U));
  CAPTURE(depth);
  const PlainTree tree(depth);
  const Blocks left_sums = tree.sums_beside(UINT32_MAX);
  Ggm ggm{crypto::CcrHash(tree.offset)};

  Blocks sums(depth);
  const Blocks leaves = kept(ggm.correlated(tree.delta, tree.k, sums));
  CHECK(leaves == tree.leaves);
  CHECK(sums == left_sums);
  CHECK(plain::sum(leaves) == tree.delta);

  sums = Blocks(depth);
  CHECK(kept(ggm.pseudorandom(tree.delta, tree.k, sums)) == tree.last_level(tree.leaves));
  CHECK(sums == left_sums);
}

TEST_CASE("A punctured tree differs by delta at alpha, and nowhere else (Corollary 1)", "[tree]") {
  const unsigned depth = GENERATE(range(1U, 9U));
  const PlainTree tree(depth);
  Ggm ggm{crypto::CcrHash(tree.offset)};
  for (uint32_t alpha = 0; alpha < tree.leaves.size(); ++alpha) {
    CAPTURE(depth, alpha);
    const Blocks sums = tree.sums_beside(alpha);
    Blocks expected = tree.leaves;
    expected[alpha] ^= tree.delta;
    REQUIRE(kept(ggm.correlated_punctured(alpha, sums)) == expected);

    // So pcGGM's receiver has every leaf but the two below that node.
    expected = tree.last_level(expected);
    REQUIRE(kept(ggm.pseudorandom_punctured(2 * alpha, sums)) == expected);
    REQUIRE(kept(ggm.pseudorandom_punctured(2 * alpha + 1, sums)) == expected);
  }
}

TEST_CASE("A punctured tree adds a given block at alpha", "[tree]") {
  PlainTree tree(GENERATE(1U, 2U, 5U));
  Ggm ggm{crypto::CcrHash(tree.offset)};
  for (uint32_t alpha = 0; alpha < tree.leaves.size(); ++alpha) {
    const auto at_alpha = tree.random.draw<Block>();
    Blocks expected = tree.leaves;
    expected[alpha] ^= tree.delta ^ at_alpha;
    REQUIRE(kept(ggm.correlated_punctured(alpha, tree.sums_beside(alpha), at_alpha)) == expected);
  }
}

TEST_CASE("pcGGM stretches each last node to as many blocks as a pair needs", "[tree]") {
  const size_t blocks = GENERATE(3, 6);
  PlainTree tree(GENERATE(1U, 3U, 9U));
  const auto stretched = [&] {
    Buffer pads;
    for (const Block x : tree.leaves) append(pads, plain::stretch(tree.offset, x, 0, 16 * blocks));
    return blocks_of(pads);
  };
  Ggm ggm{crypto::CcrHash(tree.offset)};
  Blocks sums(tree.sums.size());
  CHECK(kept(ggm.pseudorandom(tree.delta, tree.k, sums, blocks)) == stretched());
  tree.leaves[1] ^= tree.delta;
  CHECK(kept(ggm.pseudorandom_punctured(3, tree.sums_beside(1), blocks)) == stretched());
}

TEST_CASE("A tree of no levels, or of too many, is refused", "[tree]") {
  Blocks sums(GENERATE(0U, Ggm::kMaxDepth + 1));
  Ggm ggm{crypto::CcrHash()};
  CHECK_THROWS_AS(ggm.correlated({}, {}, sums), std::logic_error);
  CHECK_THROWS_AS(ggm.correlated_punctured(0, sums), std::logic_error);
}

}  // namespace
}  // namespace halftree::tree
