// What the schemes of multi_point.hpp share, and what each gives it. Only they include this.
#pragma once

#include "halftree/core/crypto/aes.hpp"
#include "halftree/schemes/fss/converter.hpp"
#include "halftree/schemes/fss/multi_point.hpp"

namespace halftree::fss {

/// One attempt at a pair of keys, into `keys`, which have their sizes and their hash key.
struct Dealing {
  const MultiShape& shape;
  const MultiFunction::Sorted& function;
  crypto::Random& random;
  std::array<MultiKey, 2>& keys;

  void draw(const arith::Group& group, MutableBytes vector) const {
    draw_elements(group, random, vector);
  }

  /// The leaves that hold a point, in order, with the function's row of slots for each.
  struct Leaves {
    SecretVector<Index> places;
    SecretBytes rows;
  };
  Leaves leaves() const;
};

/// Each says whether it succeeded.
///@{
bool deal_sum(const Dealing& dealing);
bool deal_tree(const Dealing& dealing);
bool deal_batch_code(const Dealing& dealing);
///@}

std::unique_ptr<MultiEvaluator> sum_evaluator(const MultiShape& shape);
std::unique_ptr<MultiEvaluator> tree_evaluator(const MultiShape& shape);
std::unique_ptr<MultiEvaluator> batch_code_evaluator(const MultiShape& shape);

/// AES under a public key of its own for each `number`.
crypto::Aes public_cipher(const Block& hash_key, uint32_t number);

/// Runs a kernel::Selection in any group, into `sums`, and returns them.
MutableBytes sum_selected(const arith::Group& group, kernel::Selection job, SecretBytes& sums);

/// What makes the parties' rows add up to `target`, in place of it. Party 0 adds the correction if
/// `first_adds` is 1, and otherwise party 1, which negates its share.
void make_correction(const arith::Group& group, Bytes row0, Bytes row1, uint64_t first_adds,
                     MutableBytes target);

/// Copies those slots of the leaves from number `leaf` on that lie in a range, to their places in
/// its `shares`.
void copy_slots(const MultiShape& shape, Index leaf, Bytes rows, Index first, size_t count,
                MutableBytes shares);

}  // namespace halftree::fss
