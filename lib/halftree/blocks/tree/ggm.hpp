// The correlated GGM tree (cGGM) and its pseudorandom form (pcGGM): "Half-Tree", Figures 3 and 5.
//
// Level 1 is (k, delta ^ k), and a node x has the children H(x) and H(x) ^ x, so every level XORs
// to delta. pcGGM's last level is H(x ^ 0) and H(x ^ 1) instead, which breaks that correlation.
// Whoever knows, for each level, the sum of the nodes on the side away from a leaf alpha can
// compute every other leaf. Levels are read from the top bit of alpha.
//
// Each tree needs a new, uniform and secret k, but trees may share delta.
//
// Semi-honest: a protocol adds its own checks. Time and addresses depend on the depth alone, not on
// alpha. cGGM's leaves are correlated, so hash them before any use outside their own field.
#pragma once

#include <cstdint>
#include <span>

#include "halftree/blocks/tree/walker.hpp"
#include "halftree/core/base/constant_time.hpp"
#include "halftree/core/crypto/level_hash.hpp"

namespace halftree::tree {

/// Level 1, from the root `delta`.
template <AnyNode Node>
void split_root(const Node& delta, const Node& k, std::span<Node> children) {
  children[0] = k;
  children[1] = delta ^ k;
}

/// XORs `values` into pair number `index` of `nodes`, by touching them all.
template <AnyNode Node>
void xor_into_pair(std::span<Node> nodes, uint32_t index, const std::array<Node, 2>& values) {
  const auto pairs = static_cast<uint32_t>(nodes.size() / 2);
  if constexpr (WideNode<Node>) {
    for (size_t pair = 0; pair < pairs; ++pair) {
      const uint64_t here = ct::equal(pair, index);
      nodes[2 * pair] ^= values[0] & here;
      nodes[2 * pair + 1] ^= values[1] & here;
    }
  } else {
    kernel::active().xor_into_pair(nodes.data(), pairs, index, values.data());
  }
}

/// Expands whole trees, one after another, in buffers that it keeps. A tree's depth is the number
/// of its level sums. The leaves that a call returns are valid until the next.
template <AnyNode Node>
class BasicGgm {
 public:
  static constexpr unsigned kMaxDepth = 26;

  BasicGgm() = default;
  explicit BasicGgm(const crypto::CcrHash& hash)
    requires(!WideNode<Node>)
      : hash_(hash) {}

  /// From now on, the hash is under the public `key`. One AES call tests a guess at delta against
  /// every level of every tree under one key, so trees that share delta each need their own.
  void rekey(const Block& key) { hash_.rekey(key); }

  /// cGGM.FullEval. Sets left_sums[i - 1] to K_i^0; K_i^1 is that XOR delta.
  std::span<Node> correlated(Node delta, Node k, std::span<Node> left_sums);

  /// cGGM.PuncFullEval, where off_path_sums[i - 1] is K_i on the side away from alpha. The leaves
  /// are those of `correlated`, with delta and `at_alpha` added at alpha.
  std::span<Node> correlated_punctured(uint32_t alpha, std::span<const Node> off_path_sums,
                                       Node at_alpha = {});

  /// pcGGM.FullEval before Convert, with one level more than `left_sums` has. The sums of the last
  /// level are taken in the caller's field, after Convert. Where a field needs more than a node
  /// for an element, each pair of leaves is `pair_nodes` nodes, H(x ^ j) for j from 0 up.
  std::span<Node> pseudorandom(Node delta, Node k, std::span<Node> left_sums,
                               size_t pair_nodes = 2);

  /// pcGGM.PuncFullEval before Convert, with one level more than `off_path_sums` has. The leaves
  /// are those of `pseudorandom`, except that alpha and its sibling hold values that the receiver
  /// could compute anyway; the caller corrects both in its field.
  std::span<Node> pseudorandom_punctured(uint32_t alpha, std::span<const Node> off_path_sums,
                                         size_t pair_nodes = 2);

 private:
  template <class Expand>
  std::span<Node> grow(Node root, size_t depth, Expand expand);
  std::span<Node> add_last_level(std::span<const Node> parents, size_t pair_nodes);

  crypto::LevelHash<Node> hash_;
  Walker<Node> walker_;
  SecretVector<Node> leaves_;
};

using Ggm = BasicGgm<Block>;

}  // namespace halftree::tree
