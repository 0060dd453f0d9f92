// Single-point correlations, one to a tree: "Half-Tree", Figures 4 and 14 on cGGM, and Figure 6 on
// pcGGM for prime fields and for COT above level 128. The sender's leaves are v, and the receiver's
// v + beta * Delta at alpha.
//
// A tree starts out holding the pads of its levels (planting.hpp). The sender's *correction* is
// its level sums under those pads, and turns the receiver's pads into its off-path sums. Alpha is
// read from its top bit, and neither time nor addresses depend on it.
#pragma once

#include <array>
#include <span>

#include "halftree/blocks/lpn/parameters.hpp"
#include "halftree/blocks/tree/ggm.hpp"
#include "halftree/io/channel/elements.hpp"
#include "halftree/schemes/silent/correlation.hpp"

namespace halftree::silent {

inline constexpr unsigned kMaxDepth = 10;

template <class Field, class Node = Block>
struct SenderTree {
  Node offset;                       ///< What each correlated level XORs to.
  std::array<Node, kMaxDepth> pads;  ///< K[r_i]. The first is k, the left node of level 1.
  std::array<Field, 2> last_pads;    ///< For the two sums of pcGGM's last level.
  Field key;                         ///< K[beta], for pcGGM.
};

template <class Field, class Node = Block>
struct ReceiverTree {
  uint32_t alpha;
  std::array<Node, kMaxDepth> sums;  ///< M[r_i], and once corrected the off-path sums.
  Field last_sum;                    ///< Likewise, for pcGGM's last level.
  Field value;                       ///< Beta.
  Field mac;                         ///< M[beta], to which pcGGM's correction adds psi.
};

template <class Side>
using Tree =
    std::conditional_t<Side::kIsSender, SenderTree<typename Side::Field, typename Side::Node>,
                       ReceiverTree<typename Side::Field, typename Side::Node>>;

template <class Side>
constexpr unsigned correlated_levels(unsigned depth) {
  return Side::kOnPcggm ? depth - 1 : depth;
}

/// Expands trees of one depth. Leaves are valid until the next call; give each thread its own.
template <class Side>
class Grower {
 public:
  using Field = typename Side::Field;
  using Node = typename Side::Node;

  explicit Grower(unsigned depth) : depth_(depth), levels_(correlated_levels<Side>(depth)) {}

  /// Comes before each tree.
  void rekey(const Block& hash_key) { ggm_.rekey(hash_key); }

  size_t correction_bytes() const {
    return (levels_ - 1) * sizeof(Node) + (Side::kOnPcggm ? 3 * sizeof(Field) : 0);
  }

  std::span<const Field> grow(const SenderTree<Field, Node>& tree) {
    const std::span<Node> sums = std::span(*left_sums_).first(levels_);
    if constexpr (Side::kOnPcggm) {
      return convert(ggm_.pseudorandom(tree.offset, tree.pads[0], sums, kPairNodes));
    } else {
      return Field::elements(ggm_.correlated(tree.offset, tree.pads[0], sums));
    }
  }

  /// Writes the correction of the tree just grown: c_2 onwards, and for pcGGM c_n^0, c_n^1 and psi.
  void write_correction(const SenderTree<Field, Node>& tree, uint8_t* out) const {
    for (unsigned i = 1; i < levels_; ++i, out += sizeof(Node)) {
      store(out, tree.pads[i] ^ (*left_sums_)[i]);
    }
    if constexpr (Side::kOnPcggm) {
      const auto [left, right] = side_sums(pairs());
      store(out, std::array{tree.last_pads[0] + left, tree.last_pads[1] + right,
                            left + right - tree.key});
    }
  }

  void apply_correction(ReceiverTree<Field, Node>& tree, ByteReader& correction) const {
    for (unsigned i = 1; i < levels_; ++i) tree.sums[i] ^= correction.read<Node>();
    if constexpr (Side::kOnPcggm) {
      const auto elements = correction.read<std::array<Field, 3>>();
      for (const Field& element : elements) channel::require_canonical(element);
      const auto& [left, right, psi] = elements;
      tree.last_sum = ct::select(ct::mask(tree.alpha & 1), left, right) - tree.last_sum;
      tree.mac += psi;
    }
  }

  std::span<const Field> grow(const ReceiverTree<Field, Node>& tree) {
    const std::span<const Node> sums = std::span(tree.sums).first(levels_);
    if constexpr (Side::kOnPcggm) {
      convert(ggm_.pseudorandom_punctured(tree.alpha, sums, kPairNodes));
      return mend_pair(tree);
    } else {
      return Field::elements(ggm_.correlated_punctured(tree.alpha, sums, tree.mac.bits));
    }
  }

 private:
  // A leaf takes enough bytes to be within 2^-128 of uniform. With fewer, the sums give away Delta.
  static constexpr size_t kPairNodes = 2 * Field::kPadBytes / sizeof(Node);
  static constexpr bool kPairIsBlock = std::same_as<Field, arith::P61>;  // It has kernels.

  std::span<const Field> convert(std::span<const Node> pads) {
    const std::span<Field> leaves = leaves_.room(size_t{1} << depth_);
    if constexpr (kPairIsBlock) {
      kernel::active().p61_from_pads(pads.data(), leaves.size() / 2, leaves[0].limbs.data());
    } else {
      for (size_t i = 0; i < leaves.size(); ++i) {
        leaves[i] = Field::from_pad(&bytes_of(pads)[i * Field::kPadBytes]);
      }
    }
    return leaves;
  }

  uint32_t pairs() const { return static_cast<uint32_t>(leaves_.size() / 2); }

  // The sums of the left and of the right leaves, without those of pair `hole`, if there is one.
  std::array<Field, 2> side_sums(uint32_t hole) const {
    if constexpr (kPairIsBlock) {
      const auto* const blocks = reinterpret_cast<const Block*>(leaves_.data());
      return std::bit_cast<std::array<Field, 2>>(
          kernel::active().p61_sum_pairs(blocks, pairs(), hole));
    } else {
      typename Field::Sum left;
      typename Field::Sum right;
      for (size_t pair = 0; pair < pairs(); ++pair) {
        const uint64_t mask = ~ct::equal(pair, hole);
        left.add(leaves_[2 * pair] & mask);
        right.add(leaves_[2 * pair + 1] & mask);
      }
      return {left.total(), right.total()};
    }
  }

  // Alpha's sibling is what its side lacks of its sum, and alpha what all lack of psi + M[beta].
  std::span<const Field> mend_pair(const ReceiverTree<Field, Node>& tree) {
    const uint32_t hole = tree.alpha >> 1;
    const uint64_t is_right = ct::mask(tree.alpha & 1);
    const auto [left, right] = side_sums(hole);
    const Field sibling = tree.last_sum - ct::select(is_right, left, right);
    const Field own = tree.mac - (left + right + sibling);
    const std::array mended = {ct::select(is_right, sibling, own),
                               ct::select(is_right, own, sibling)};

    const std::span<Field> leaves = leaves_;
    if constexpr (kPairIsBlock) {
      kernel::active().set_block(reinterpret_cast<Block*>(leaves.data()), pairs(), hole,
                                 std::bit_cast<Block>(mended));
    } else {
      for (size_t pair = 0; pair < pairs(); ++pair) {
        const uint64_t here = ct::equal(pair, hole);
        leaves[2 * pair] = ct::select(here, mended[0], leaves[2 * pair]);
        leaves[2 * pair + 1] = ct::select(here, mended[1], leaves[2 * pair + 1]);
      }
    }
    return leaves;
  }

  tree::BasicGgm<Node> ggm_;
  unsigned depth_;
  unsigned levels_;
  Secret<std::array<Node, kMaxDepth>> left_sums_;
  SecretVector<Field> leaves_;
};

/// A tile's trees as the noise of LPN: row i has leaf i of each.
template <class Side>
class Noise {
 public:
  void add(const Tree<Side>& tree, std::span<const typename Side::Field> leaves) {
    leaves_[trees_] = words_of<Word>(leaves).data();
    (*alphas_)[trees_] = ~uint32_t{0};
    if constexpr (!Side::kIsSender) {
      (*alphas_)[trees_] = tree.alpha;
      (*values_)[trees_] = tree.value;
    }
    ++trees_;
  }

  /// Writes `count` rows of `shares`, from row `first` on.
  void lay(size_t first, size_t count, std::span<typename Side::Share> shares) const {
    const size_t trees = trees_;
    auto* const rows = &shares[first * trees];
    if constexpr (WideNode<Word>) {
      expects(trees == 1, "wide COTs have one instance");
      for (size_t i = 0; i < count; ++i) {
        const Word& leaf = leaves_[0][first + i];
        rows[i] = leaf ^ small_node<Word>((leaf.lsb() ^ ct::equal(first + i, (*alphas_)[0])) & 1);
      }
    } else if constexpr (Side::kIsCot) {
      kernel::active().place_cot_noise(leaves_.data(), alphas_->data(), trees, first, count, rows);
    } else {
      for (size_t tree = 0; tree < trees; ++tree) {
        const Word* const leaves = leaves_[tree] + first;
        const Word value = (*values_)[tree];
        const uint32_t noisy = (*alphas_)[tree] - static_cast<uint32_t>(first);
        for (size_t i = 0; i < count; ++i) {
          if constexpr (Side::kIsSender) {
            rows[i * trees + tree] = leaves[i];
          } else {
            rows[i * trees + tree] = {value & ct::equal(i, noisy), leaves[i]};
          }
        }
      }
    }
  }

 private:
  using Word = typename Side::Word;

  size_t trees_ = 0;
  std::array<const Word*, lpn::kMaxInstances> leaves_{};
  Secret<std::array<uint32_t, lpn::kMaxInstances>> alphas_;
  Secret<std::array<typename Side::Field, lpn::kMaxInstances>> values_;
};

}  // namespace halftree::silent
