// One level of the paper's template (Figure 1), for its dealer and its evaluator.
//
// A node is a seed and a string of signs. Off the paths to the points, the parties' nodes are
// equal. A node's signs select rows of its level's tables, whose sum corrects what its seed hashes
// to. The two instances differ only in that selection:
//
//   big-state   Sign k selects row k. On the kth path, the parties' signs differ in just that bit.
//   OKVS        The one sign selects the node's band, or nothing. On a path, it differs.
//
// A seed x gives H(x ^ j), for j from 0 up, as: the left seed, the right seed, and the signs of
// both. Big-state has a salt for each level. An OKVS may have 2^21 paths, so it has one for each
// node.
#pragma once

#include "halftree/blocks/okvs/band.hpp"
#include "halftree/blocks/tree/walker.hpp"
#include "halftree/schemes/fss/converter.hpp"
#include "halftree/schemes/fss/multi_schemes.hpp"

namespace halftree::fss {

/// Some nodes of one level. Up to four bytes past the signs may be read.
struct Nodes {
  unsigned level;
  std::span<const Index> places;
  std::span<const Block> seeds;
  const uint8_t* signs;
};

/// The children of some nodes.
struct Children {
  /// How far past a node's signs `get` may write.
  static constexpr size_t kSignOverrun = 8;

  const uint8_t* pads;
  const uint8_t* words;
  size_t sign_bytes;

  /// Node i's child on side 0 or 1.
  void get(size_t i, size_t side, Block& seed, uint8_t* signs) const {
    const uint8_t* const pad = pads + i * 2 * (sizeof(Block) + sign_bytes);
    const uint8_t* const word = words + i * (sizeof(Block) + 2 * sign_bytes);
    seed = load<Block>(pad + side * sizeof(Block)) ^ load<Block>(word);
    const size_t at = sizeof(Block) + side * sign_bytes;
    for (size_t j = 0; j < sign_bytes; j += 8) {
      store(signs + j,
            load<uint64_t>(pad + sizeof(Block) + at + j) ^ load<uint64_t>(word + at + j));
    }
  }
};

/// What its calls return is valid until the next of the same name.
class Level {
 public:
  /// `shape` must outlive this.
  explicit Level(const MultiShape& shape);

  /// Comes before the others.
  void enter(const Block& hash_key, const Nodes& nodes);

  /// What the seeds hash to, with no correction.
  ///@{
  size_t pad_bytes() const { return sizeof(Block) + shape_.word_bytes(); }
  Bytes pads();
  MutableBytes value_pads(bool negate = false);
  MutableBytes leaf_pads(bool negate = false);
  ///@}

  /// The pads, corrected by `key`.
  Children expand(const MultiKey& key);

  /// A party's shares: for an interval function an element at each inner node, and a leaf's row.
  ///@{
  MutableBytes values(const MultiKey& key);
  MutableBytes leaves(const MultiKey& key);
  ///@}

  const uint8_t* signs() const { return nodes_.signs; }

  /// The bands of the nodes, unless the level has none.
  std::span<const okvs::Band> bands() const { return bands_; }

 private:
  MutableBytes corrected(const MultiKey& key, size_t offset, MutableBytes pads);

  const MultiShape& shape_;
  Converter leaf_converter_;
  Converter value_converter_;
  Block hash_key_;
  KeyHashes hashes_{shape_.single()};
  crypto::CcrHash hash_;                                  // Of the nodes in hand.
  std::vector<std::optional<crypto::Aes>> band_ciphers_;  // For each level, under hash_key_.
  Nodes nodes_{};
  kernel::Selection selection_;
  SecretVector<okvs::Band> bands_;
  SecretVector<uint32_t> starts_;
  SecretVector<Block> selected_, shifted_;
  SecretBytes pads_, words_, values_, leaves_, corrections_;
};

/// Walks a key's tree down to any level, and needs no table from there on.
class LevelWalker {
 public:
  static constexpr size_t kTileNodes = 64;

  /// `shape` must outlive this.
  explicit LevelWalker(const MultiShape& shape);

  /// In the callbacks of `walk`, it has entered their tile.
  Level& level() { return level_; }

  /// Gives `sink` the nodes `first` to `last` of level `depth`, and `inner` those above them.
  template <class Inner, class Sink>
  void walk(const MultiKey& key, unsigned depth, Index first, Index last, Inner inner, Sink sink) {
    signs_[0][0] = static_cast<uint8_t>(key.party);
    walker_.walk(
        load<Block>(key.storage.data()), depth, first, last, kTileNodes,
        [&](const tree::Tile<Block>& parents, std::span<Block> children) {
          expand(key, parents, children);
          inner(parents);
        },
        [&](const tree::Tile<Block>& tile) {
          enter(key, tile);
          sink(tile);
        });
  }

 private:
  void enter(const MultiKey& key, const tree::Tile<Block>& tile);
  void expand(const MultiKey& key, const tree::Tile<Block>& parents, std::span<Block> children);

  Level level_;
  size_t sign_bytes_;
  tree::Walker<Block> walker_;
  std::vector<SecretBytes> signs_;  // Of each level's tile.
  std::array<Index, kTileNodes> places_{};
};

}  // namespace halftree::fss
