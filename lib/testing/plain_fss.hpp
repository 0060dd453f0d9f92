// DPF.Eval and DCF.Eval of "Half-Tree", Figures 8 and 9, for one point at a time, straight from a
// key's bytes:
//
//   root, a CW for each level, [narrow: a byte with LCW^1], the leaf's correction, [DCF: each VCW],
//   [from format version 2: the salt]
#pragma once

#include "halftree/schemes/fss/shape.hpp"
#include "testing/plain.hpp"

namespace halftree::testing::plain {

/// The two pads are virtual, so that a test can build a scheme with a known flaw.
class Fss {
 public:
  Fss(const fss::Shape& key_shape, const Salt& hash_salt) : shape(key_shape), salt(hash_salt) {}
  /// For a key that ends in its salt.
  Fss(const fss::Shape& key_shape, Bytes key)
      : Fss(key_shape, salted(load<Block>(key.last(sizeof(Block)).data()))) {}
  Fss(const Fss&) = delete;
  Fss& operator=(const Fss&) = delete;
  virtual ~Fss() = default;

  /// Convert, for one slot of a leaf.
  virtual Buffer leaf_pad(Block leaf, size_t slot) const;
  /// Convert, for the value that a DCF takes from an inner node.
  virtual Buffer value_pad(Block node) const { return convert(node, 2, 0); }

  /// The next node towards x from `node`, which is on `level`. `word` is that level's CW.
  Block step(Block node, unsigned level, Index x, const uint8_t* word) const;
  /// The nodes from the root to the leaf that holds x.
  Blocks path(Bytes key, Index x) const;
  /// The correction for the slot that holds x.
  Buffer leaf_correction(Bytes key, Index x) const;

  Buffer share(unsigned party, Bytes key, Index x) const;

  const fss::Shape shape;
  const Salt salt;

 protected:
  /// One slot of what a node stretches to.
  Buffer convert(Block node, uint64_t first_tweak, size_t slot) const;

 private:
  Buffer element(Bytes pads, size_t slot) const;
  Bytes corrections(Bytes key) const;
  size_t slot_of(Index x) const { return static_cast<size_t>(x % shape.slots()); }
  bool is_narrow() const { return shape.layout() == fss::Layout::narrow; }
  bool is_modular() const { return shape.group().family() == arith::Group::Family::modular; }
};

}  // namespace halftree::testing::plain
