// The puncturable PRF on pcGGM: "Half-Tree", Appendix C, Figure 15, with 128-bit values.
//
// A punctured key gives every value but the one at its point, which stays pseudorandom to its
// holder, for a point chosen before the key is seen. Two keys punctured from one key at different
// points give away all of it. Paths are read from the top bit.
//
// The figure's punctured key is a sum over each level, which takes a whole tree to make and to use.
// This one is the path's siblings, which the paper's proof shows to be equivalent, so the domain
// can have 128 bits. Keys are used in constant time. Points, the punctured one included, are not
// hidden from timing: evaluation marks that point in its output.
#pragma once

#include <optional>
#include <span>

#include "halftree/blocks/tree/walker.hpp"
#include "halftree/core/base/block.hpp"
#include "halftree/core/base/secret.hpp"
#include "halftree/core/crypto/ccr_hash.hpp"
#include "halftree/core/crypto/random.hpp"
#include "halftree/io/file/container.hpp"

namespace halftree::tree {

class PprfKey {
 public:
  /// A fresh key for a domain of 1 to 128 bits.
  static PprfKey generate(unsigned bits, crypto::Random& random);

  /// Reads a key of either kind, to the end of its file. Throws BadInput.
  static PprfKey read(file::ContainerReader& reader);
  void write(file::Sink& sink) const;

  /// The key that lacks `point`. Throws BadInput if this one is punctured already.
  PprfKey puncture(Index point) const;

  unsigned bits() const { return bits_; }
  const std::optional<Index>& punctured_point() const { return point_; }

  /// The values from `first` on. The punctured point gets zero. `walker` is scratch.
  void evaluate_range(Index first, std::span<Block> values, Walker<Block>& walker) const;

  /// The value at each point. The punctured point gets zero.
  void evaluate_points(std::span<const Index> points, std::span<Block> values) const;

 private:
  PprfKey(unsigned bits, Block id, Block salt, uint16_t version)
      : bits_(bits), id_(id), salt_(salt), version_(version), pi_(version > 1 ? salt : Block{}) {}

  crypto::CcrHash hash() const { return {pi_, salt_}; }

  void expand(const Tile<Block>& parents, std::span<Block> children) const;
  void restore(unsigned level, Index index, Block& node) const;
  Block root() const { return point_ ? Block{} : nodes_[0]; }
  Block first_child() const { return point_ ? Block{} : nodes_[1]; }

  unsigned bits_;
  Block id_;
  Block salt_;
  uint16_t version_;
  crypto::Aes pi_;  // Under the salt, or in format version 1 under zeros.
  std::optional<Index> point_;
  SecretVector<Block> nodes_;  // Delta and k; or, once punctured, a sibling for each level.
};

}  // namespace halftree::tree
