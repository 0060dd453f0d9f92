#include "halftree/blocks/tree/walker.hpp"

#include <array>

#include "testing/catch.hpp"
#include "testing/points.hpp"

namespace halftree::tree {
namespace {

using namespace testing;

// Nodes are rows of words. Each word of a child depends on its whole path.
template <class Node>
Node child_of(Node node, bool right) {
  for (uint64_t& word : node) word = (word ^ word >> 29) * 0x9e3779b97f4a7c15 + (right ? 2 : 1);
  return node;
}

template <class Node>
Node node_at(unsigned level, Index place) {
  if (level > 0) return child_of(node_at<Node>(level - 1, place / 2), place % 2 == 1);
  Node root;
  std::iota(root.begin(), root.end(), 1);
  return root;
}

// Walks a range, and counts the ways in which its tiles break the contract.
template <class Node>
size_t faults(Walker<Node>& walker, unsigned depth, Index first, Index last, size_t tile_size) {
  size_t wrong = 0;
  std::vector<const Node*> written(depth + 1);  // Where each level's latest children went.
  std::vector<Index> next(depth + 1);           // Each node above the range is visited once.
  for (unsigned level = 0; level <= depth; ++level) next[level] = high_bits(first, depth - level);

  const auto visit = [&](const Tile<Node>& tile) {
    wrong += tile.nodes.empty() || tile.first != next[tile.level];
    wrong += tile.level > 0 && tile.nodes.data() != written[tile.level] + tile.offset;
    for (const Node& node : tile.nodes)
      wrong += node != node_at<Node>(tile.level, next[tile.level]++);
  };
  walker.walk(
      node_at<Node>(0, 0), depth, first, last, tile_size,
      [&](const Tile<Node>& parents, std::span<Node> children) {
        visit(parents);
        wrong += children.size() != 2 * parents.nodes.size() || children.size() > tile_size;
        for (size_t i = 0; i < children.size(); ++i) {
          children[i] = child_of(parents.nodes[i / 2], i % 2 == 1);
        }
        written[parents.level + 1] = children.data();
      },
      [&](const Tile<Node>& leaves) {
        visit(leaves);
        wrong += leaves.level != depth || leaves.nodes.size() > tile_size;
      });
  for (unsigned level = 0; level <= depth; ++level) {
    wrong += next[level] != high_bits(last, depth - level) + 1;
  }
  return wrong;
}

using Node16 = std::array<uint64_t, 2>;
using Node32 = std::array<uint64_t, 4>;

TEMPLATE_TEST_CASE("The walker covers every range of a small tree", "[tree]", Node16, Node32) {
  Walker<TestType> walker;
  for (const unsigned depth : {0, 1, 2, 6, 3}) {
    for (const size_t tile_size : {2, 3, 4, 6, 8, 64}) {
      size_t wrong = 0;
      for (Index last = 0; last >> depth == 0; ++last) {
        for (Index first = 0; first <= last; ++first) {
          wrong += faults(walker, depth, first, last, tile_size);
        }
      }
      CAPTURE(depth, tile_size);
      CHECK(wrong == 0);
    }
  }
}

TEMPLATE_TEST_CASE("The walker reaches the ends and the middle of a deep tree", "[tree]", Node16,
                   Node32) {
  Walker<TestType> walker;
  for (const unsigned depth : {63, 64, 65, 127, 128}) {
    for (const Index centre : {Index{0}, last_index(depth) / 2, last_index(depth)}) {
      for (const size_t count : {1, 15, 16, 17, 100}) {
        CAPTURE(depth, centre, count);
        const Index first = start_around(centre, count, depth);
        CHECK(faults(walker, depth, first, first + (count - 1), 16) == 0);
      }
    }
  }
}

}  // namespace
}  // namespace halftree::tree
