// From a level's sketch to shares of the differences on its paths: F_SharedIPD of "Improved
// Constructions for Distributed Multi-Point Functions", Figure 10, for all rows and bits at once.
//
// The sketch of the differences is D = M * L, where L has the wanted rows, and the sketch of the
// signs is M. The figure tests each bit of L with a circuit of its own, which at 2^-40 would take
// some 10^6 * t^2 gates for a level. Here the parties open N = P * M for a random shared P. As M
// has full rank, N is uniform. Each inverts it in the clear, and then L = (N^-1 * P) * D.
//
// An unused row would lower the rank, and so gets a random column of N. With s more sums than rows,
// M and N each fall short with chance below 2^-s. That is seen, and no key is then made.
// Semi-honest.
#pragma once

#include "halftree/schemes/dkg/masks.hpp"
#include "halftree/schemes/dkg/rows.hpp"

namespace halftree::dkg {

/// All go key by key.
struct Sketched {
  size_t keys;
  Rows differences;  ///< A row for each sum.
  Rows signs;        ///< Likewise.
  bool is_whole;     ///< Whether the sums are the nodes themselves.
};

/// Returns a row for each of `unused`, which is zero where that is set. Throws CheckFailed.
Rows extract(channel::Session& session, Supply& supply, const Sketched& sketched,
             const Rows& unused);

/// For each of `keys`, a matrix of shared `bits` times a column of shared `rows`. It takes a round.
Rows matrix_product(channel::Session& session, Supply& supply, size_t keys, const Rows& bits,
                    const Rows& rows);

}  // namespace halftree::dkg
