#include "halftree/blocks/tree/ggm.hpp"

#include <array>

#include "halftree/core/base/declassify.hpp"

namespace halftree::tree {

// Walks breadth first, as a level's sum needs the whole level.
template <AnyNode Node>
template <class Expand>
std::span<Node> BasicGgm<Node>::grow(Node root, size_t depth, Expand expand) {
  expects(depth >= 1 && depth <= kMaxDepth, "a whole tree has 1 to 26 correlated levels");
  const size_t width = size_t{1} << depth;
  std::span<Node> last_level;
  walker_.walk(
      root, static_cast<unsigned>(depth), 0, width - 1, width,
      [&](const Tile<Node>& parents, std::span<Node> children) {
        expand(parents, children);
        last_level = children;
      },
      [](const Tile<Node>&) {});
  return last_level;
}

template <AnyNode Node>
std::span<Node> BasicGgm<Node>::correlated(Node delta, Node k, std::span<Node> left_sums) {
  return grow(delta, left_sums.size(), [&](const Tile<Node>& parents, std::span<Node> children) {
    if (parents.level == 0) split_root(delta, k, children);
    left_sums[parents.level] = parents.level == 0 ? k : hash_.expand(parents.nodes, children);
  });
}

// Figure 3 skips the unknown node on the path, which would show where it is. Here that node is held
// as its true value XOR delta, and expanded with the rest. Each level then XORs to zero, so both of
// its sides have one sum, and its distance from K_i is what both of that node's children lack.
template <AnyNode Node>
std::span<Node> BasicGgm<Node>::correlated_punctured(uint32_t alpha,
                                                     std::span<const Node> off_path_sums,
                                                     Node at_alpha) {
  const size_t depth = off_path_sums.size();
  expects(depth > kMaxDepth || ct::declassified(alpha >> depth == 0),
          "alpha is a leaf of the tree");
  return grow(Node{}, depth, [&](const Tile<Node>& parents, std::span<Node> children) {
    Node missing = off_path_sums[parents.level];
    if (parents.level == 0) {
      split_root(Node{}, Node{}, children);
    } else {
      missing ^= hash_.expand(parents.nodes, children);
    }
    std::array<Node, 2> pair = {missing, missing};
    if (parents.level + 1 == depth) {
      pair[0] ^= at_alpha & ~ct::mask(alpha & 1);
      pair[1] ^= at_alpha & ct::mask(alpha & 1);
    }
    xor_into_pair(children, alpha >> (depth - parents.level), pair);
  });
}

template <AnyNode Node>
std::span<Node> BasicGgm<Node>::pseudorandom(Node delta, Node k, std::span<Node> left_sums,
                                             size_t pair_nodes) {
  return add_last_level(correlated(delta, k, left_sums), pair_nodes);
}

template <AnyNode Node>
std::span<Node> BasicGgm<Node>::pseudorandom_punctured(uint32_t alpha,
                                                       std::span<const Node> off_path_sums,
                                                       size_t pair_nodes) {
  return add_last_level(correlated_punctured(alpha >> 1, off_path_sums), pair_nodes);
}

template <AnyNode Node>
std::span<Node> BasicGgm<Node>::add_last_level(std::span<const Node> parents, size_t pair_nodes) {
  const std::span<Node> leaves = leaves_.room(pair_nodes * parents.size());
  hash_.fan_out(parents, leaves);
  return leaves;
}

template class BasicGgm<Block>;
template class BasicGgm<Block192>;
template class BasicGgm<Block256>;

}  // namespace halftree::tree
