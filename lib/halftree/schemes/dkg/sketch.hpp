// A few public random sums of a level's rows, from which those on the paths can be worked out: the
// local half of SharedIPD ("Improved Constructions for Distributed Multi-Point Functions", Figure
// 10).
//
// As there, random partitions put the nodes in blocks, and each block is added up. Sum j of a
// partition then takes the blocks whose number has bit j set. So each sum holds each node with
// chance 1/2, and a node costs one addition for up to eight sums. A level with no more nodes than
// sums is its own sketch. Addresses depend on the public partitions alone.
#pragma once

#include <vector>

#include "halftree/core/base/secret.hpp"
#include "halftree/core/crypto/aes.hpp"

namespace halftree::dkg {

class Sketch {
 public:
  /// How many sums a level takes, if `wanted` are enough.
  static size_t sums_for(unsigned level, size_t wanted) {
    return level < 32 ? std::min(wanted, size_t{1} << level) : wanted;
  }

  /// `key` is public. A row has `width` blocks.
  Sketch(const Block& key, unsigned level, size_t sums, size_t width);

  /// Takes the rows of some nodes, from number `first` on.
  void add(Index first, std::span<const Block> rows);

  /// XORs the sums of all rows since the last call into `sums`.
  void finish(MutableBytes sums);

 private:
  std::span<Block> blocks(size_t partition, size_t first, size_t count) {
    return std::span(blocks_).subspan(((partition << bits_) + first) * width_, count * width_);
  }

  crypto::Aes cipher_;
  size_t sums_;
  size_t width_;
  bool is_whole_;
  unsigned bits_;  // Of a block's number.
  size_t partitions_;
  SecretVector<Block> blocks_;
  std::vector<Block> numbers_;
};

}  // namespace halftree::dkg
