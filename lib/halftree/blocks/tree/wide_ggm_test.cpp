// cGGM and pcGGM at levels 192 and 256.
#include "halftree/blocks/tree/ggm.hpp"
#include "testing/catch.hpp"
#include "testing/plain_levels.hpp"
#include "testing/random.hpp"
#include "testing/vectors.hpp"

namespace halftree::tree {
namespace {

using namespace testing;

template <class Node>
Buffers as_strings(std::span<Node> nodes) {
  return split(bytes_of(nodes), sizeof(Node));
}

// A tree by "Half-Tree", Figure 3, a node at a time, and a BasicGgm under the same key.
template <class Node>
struct WideTree {
  explicit WideTree(unsigned depth) {
    ggm.rekey(key);
    for (unsigned level = 1; level <= depth; ++level) {
      if (level > 1) leaves = hash.children(leaves);
      std::array<Node, 2>& sides = sums.emplace_back();
      for (size_t j = 0; j < leaves.size(); ++j) sides[j % 2] ^= load<Node>(leaves[j].data());
    }
  }

  // Each level's sum on the side away from alpha.
  std::vector<Node> sums_beside(uint32_t alpha) const {
    std::vector<Node> chosen(sums.size());
    for (size_t i = 0; i < sums.size(); ++i) {
      chosen[i] = sums[i][1 - (alpha >> (sums.size() - 1 - i) & 1)];
    }
    return chosen;
  }

  Buffers leaves_with(uint32_t alpha, const Node& added) const {
    Buffers changed = leaves;
    changed[alpha] = plain::exclusive_or(changed[alpha], bytes_in(added));
    return changed;
  }

  SeededRandom random;
  Block key = random.draw<Block>();
  plain::LevelHash hash{key, {key.low, key.high ^ uint64_t{1} << 63}};
  Node delta = random.draw<Node>();
  Node k = random.draw<Node>();
  Buffers leaves = {copy_of(bytes_in(k)), copy_of(bytes_in(delta ^ k))};
  std::vector<std::array<Node, 2>> sums;
  BasicGgm<Node> ggm;
};

TEMPLATE_TEST_CASE("cGGM gives the known answers of each level", "[tree][vectors]", Block, Block192,
                   Block256) {
  const std::vector<Json> cases = known_answers("cggm", kLevelOf<TestType>);
  REQUIRE(cases.size() == 1);
  const Json& known = cases[0];
  const Buffers leaves = split(known["leaves"].bytes(), sizeof(TestType));
  std::vector<TestType> sums(std::countr_zero(leaves.size()));
  BasicGgm<TestType> ggm;
  CHECK(as_strings(ggm.correlated(load<TestType>(known["delta"].bytes().data()),
                                  load<TestType>(known["k"].bytes().data()), sums)) == leaves);
}

TEMPLATE_TEST_CASE("Wide trees follow their figures, and each level sums to delta", "[tree]",
                   Block192, Block256) {
  const unsigned depth = GENERATE(1U, 2U, 3U, 4U, 5U, 9U);
  CAPTURE(depth);
  WideTree<TestType> tree(depth);
  std::vector<TestType> sums(depth);
  CHECK(as_strings(tree.ggm.correlated(tree.delta, tree.k, sums)) == tree.leaves);
  CHECK(sums == tree.sums_beside(UINT32_MAX));
  for (size_t i = 0; i < depth; ++i) CHECK((sums[i] ^ tree.sums[i][1]) == tree.delta);

  for (const size_t pair_nodes : {2, 3}) {
    sums = std::vector<TestType>(depth);
    CHECK(as_strings(tree.ggm.pseudorandom(tree.delta, tree.k, sums, pair_nodes)) ==
          tree.hash.fan_out(tree.leaves, pair_nodes));
    CHECK(sums == tree.sums_beside(UINT32_MAX));
  }
}

TEMPLATE_TEST_CASE("A punctured wide tree differs at alpha, and nowhere else", "[tree]", Block192,
                   Block256) {
  const unsigned depth = GENERATE(range(1U, 6U));
  WideTree<TestType> tree(depth);
  for (uint32_t alpha = 0; alpha < tree.leaves.size(); ++alpha) {
    CAPTURE(depth, alpha);
    const std::vector<TestType> sums = tree.sums_beside(alpha);
    const Buffers punctured = tree.leaves_with(alpha, tree.delta);
    REQUIRE(as_strings(tree.ggm.correlated_punctured(alpha, sums)) == punctured);

    const auto at_alpha = tree.random.template draw<TestType>();
    REQUIRE(as_strings(tree.ggm.correlated_punctured(alpha, sums, at_alpha)) ==
            tree.leaves_with(alpha, tree.delta ^ at_alpha));

    const Buffers below = tree.hash.fan_out(punctured, 2);
    REQUIRE(as_strings(tree.ggm.pseudorandom_punctured(2 * alpha, sums)) == below);
    REQUIRE(as_strings(tree.ggm.pseudorandom_punctured(2 * alpha + 1, sums)) == below);
  }
  CHECK_THROWS_AS(tree.ggm.correlated_punctured(1U << depth, tree.sums_beside(0)),
                  std::logic_error);
}

}  // namespace
}  // namespace halftree::tree
