// From tree nodes to shares: Convert of "Half-Tree", Appendix F.1, with the correction that follows
// it in Figures 8 and 9. A node x with control bit t gives a row of slots,
//
//   row = Convert(pad of x) + t * correction,     negated by party 1.
//
// The pad is H_S(x ^ j) for counters j. The control bit is read before tweaking, and no node uses a
// tweak twice: 0 and 1 make a node's children, so a DCF's values start at 2. A narrow leaf is a
// hash already, and is its own pad if 127 bits are enough. Its 128th is t, which would leak a bit
// of beta.
#pragma once

#include <span>

#include "halftree/core/base/secret.hpp"
#include "halftree/core/crypto/ccr_hash.hpp"
#include "halftree/core/crypto/random.hpp"
#include "halftree/schemes/fss/shape.hpp"

namespace halftree::fss {

class Converter {
 public:
  /// For a key's leaves.
  static Converter for_leaves(const Shape& shape);
  /// For the value that a DCF takes from each inner node.
  static Converter for_values(const Shape& shape);
  /// For seeds that are no tree's nodes. A row's pad has at most 4096 bits.
  static Converter for_rows(const arith::Group& group, size_t slots);

  size_t slots() const { return slots_; }
  size_t row_bytes() const { return group_.vector_bytes(slots_); }

  /// How many bytes past its last row `rows` may overwrite.
  size_t overrun() const;

  /// How rows are finished.
  struct Terms {
    const uint8_t* correction = nullptr;  ///< One row, or null for zeros.
    bool negate = false;
    Bytes sums;  ///< If not empty, an element for each node, which is added last to all its slots.
  };

  /// Writes a row for each node.
  void rows(const crypto::CcrHash& hash, std::span<const Block> nodes, const Terms& terms,
            uint8_t* out);

  /// As above, into `out`, which grows as needed.
  MutableBytes rows(const crypto::CcrHash& hash, std::span<const Block> nodes, const Terms& terms,
                    SecretBytes& out);

  /// Adds to element i of `sums` one slot of node i's row: the one that the low bits of points[i]
  /// choose. Its correction row is at keys[i] + offset. Only the blocks that hold it are hashed.
  void add_slots(const crypto::CcrHash& hash, std::span<const Block> nodes, const Index* points,
                 const uint8_t* const* keys, size_t offset, bool negate, uint8_t* sums);

 private:
  Converter(arith::Group group, size_t slots, uint64_t first_tweak, bool own_pad)
      : group_(group), slots_(slots), first_tweak_(first_tweak), own_pad_(own_pad) {}

  size_t slot_pad_bytes() const { return ceil_div(group_.pad_bits(), 8); }
  size_t blocks_per_slot() const;
  bool is_modular() const { return group_.family() == arith::Group::Family::modular; }
  Bytes own_pads(std::span<const Block> nodes);
  void rows_by_slot(const crypto::CcrHash& hash, std::span<const Block> nodes, const Terms& terms,
                    uint8_t* out);

  arith::Group group_;
  size_t slots_;
  uint64_t first_tweak_;
  bool own_pad_;
  SecretVector<Block> pads_, column_;
  SecretBytes sums_;
};

/// How the kernels add in a group that is not modular.
kernel::Addition addition_in(const arith::Group& group);

/// Fills a vector with uniform elements.
void draw_elements(const arith::Group& group, crypto::Random& random, MutableBytes vector);

}  // namespace halftree::fss
