// Key generation by a party that knows the function: DPF.Gen and DCF.Gen of "Half-Tree", Figures 8
// and 9, in both layouts of shape.hpp.
//
// Either key alone hides alpha and beta, and shows its shape. Nothing lets an evaluator check that
// a dealer was honest. Time and addresses depend on the shape alone. Alpha is read from its top
// bit.
#pragma once

#include <array>
#include <span>

#include "halftree/core/base/secret.hpp"
#include "halftree/core/crypto/ccr_hash.hpp"
#include "halftree/core/crypto/random.hpp"
#include "halftree/schemes/fss/converter.hpp"
#include "halftree/schemes/fss/shape.hpp"

namespace halftree::fss {

/// Deals a tile of keys at a time, level by level, so that the AES unit is never waiting. It keeps
/// its buffers between calls; give each thread its own.
class Dealer {
 public:
  explicit Dealer(const Shape& shape);

  /// Makes a pair of keys for each alpha and its element of `betas`. Party b's go end to end into
  /// `keys_b`. Throws BadInput if an alpha or a beta is out of range.
  void generate(std::span<const Index> alphas, Bytes betas, crypto::Random& random,
                MutableBytes keys0, MutableBytes keys1);

 private:
  struct Tile {
    std::span<const Index> alphas;
    Bytes betas;
    std::span<Block> nodes;        // Party 0's node on each path.
    std::span<Block> offsets;      // What party 1's differs by: Delta, until a narrow step.
    std::array<uint8_t*, 2> keys;  // They differ only in their roots.
    crypto::CcrHash hash;          // Under each key's salt.
  };

  void put(const Tile& tile, size_t i, size_t offset, Bytes bytes) const;
  void deal(const Tile& tile, Bytes spare_bits);
  void deal_narrow_step(const Tile& tile, Bytes spare_bits);
  void deal_values(const Tile& tile, unsigned level);
  void deal_leaves(const Tile& tile);
  MutableBytes signed_betas(const Tile& tile, std::span<int8_t> factors);
  void write_corrections(const Tile& tile, Converter& converter, MutableBytes targets,
                         size_t offset);

  Shape shape_;
  crypto::SaltedHashes hashes_;
  Converter leaves_;
  Converter values_;
  SecretVector<Block> drawn_, nodes_, offsets_, scratch_;
  SecretVector<int8_t> factors_;
  SecretVector<uint16_t> bounds_;
  SecretBytes spare_bits_, betas_, targets_, pads_;
};

}  // namespace halftree::fss
