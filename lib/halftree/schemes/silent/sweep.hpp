// One pass over a round's trees, a few tiles at a time, on several threads.
//
// Trees are cheaper to grow again than to keep, so each pass grows those that it needs. It does any
// of three things with them, and that is all the work of silent extension.
#pragma once

#include <functional>

#include "halftree/core/crypto/field_stream.hpp"
#include "halftree/schemes/silent/plan.hpp"
#include "halftree/schemes/silent/trees.hpp"

namespace halftree::silent {

/// A random linear form on a round's leaves. Leaf i of tree j has the weight b_i * a_j, so that the
/// b_i stay in cache. That has degree 2, and so misses an error with chance 2 / |F|.
template <class Field>
struct LinearCheck {
  template <AnyNode Seed>
  LinearCheck(const Seed& seed, unsigned depth)
      : stream(seed), leaf_weights(stream.first(size_t{1} << depth)) {}

  Field tree_weight(size_t tree) const { return stream.at(leaf_weights.size() + tree); }

  crypto::FieldStream<Field> stream;
  std::vector<Field> leaf_weights;
  Secret<Field> total;
};

/// LPN for one round, and where its results go.
template <class Share>
struct Encoding {
  Block matrix_key;
  std::span<const Share> secret;
  std::span<Share> next_secret;
  std::span<Share> next_bases;  ///< Empty to drop them.
  /// Takes the outputs, in order. Without it, the pass stops after what is reserved.
  std::function<void(std::span<const Share>)> output;
  /// Where to make the job of `size` from `first` on. Left empty, that is the thread's own buffer.
  std::function<std::span<Share>(size_t first, size_t size)> place;
};

template <class Side>
struct Sweep {
  const Round& round;
  std::span<Tree<Side>> trees;
  Block hash_key;  ///< Tree j of the round is under hash_key ^ j.

  channel::Channel* channel = nullptr;                       ///< To send or take the corrections.
  LinearCheck<typename Side::Field>* check = nullptr;        ///< To add the leaves to.
  const Encoding<typename Side::Share>* encoding = nullptr;  ///< To add the leaves to, as noise.

  /// Does the jobs that have any of the round's correlations from `first` up to `end`, and returns
  /// where it stopped. `first` is 0, or such a result.
  size_t run(unsigned threads, size_t first = 0, size_t end = SIZE_MAX) const;
};

}  // namespace halftree::silent
