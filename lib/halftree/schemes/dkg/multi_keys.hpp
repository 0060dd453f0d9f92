// Keys for many points without a dealer: a batch of DPFs, or big-state by Figure 4 of "Improved
// Constructions for Distributed Multi-Point Functions", with the output layer that it leaves out.
//
// Each party gives its XOR share of each alpha, and its additive share of each beta. Points come in
// any order, and those that repeat add up. Semi-honest. Only the shape leaks, so not which points
// repeat. Time and addresses depend on public values alone. Alpha is read from its top bit.
#pragma once

#include <vector>

#include "halftree/core/base/setting.hpp"
#include "halftree/io/channel/session.hpp"
#include "halftree/schemes/fss/multi_shape.hpp"

namespace halftree::dkg {

/// Big-state's traffic grows with the cube of its points.
inline constexpr uint32_t kMaxBigStatePoints = 256;

/// The shape of a key for `most` points. With no `scheme`, it has the fastest to evaluate of those
/// that need no dealer. Throws BadInput unless it can be made.
fss::MultiShape shape_for(std::optional<fss::Scheme> scheme, unsigned bits,
                          const arith::Group& group, uint32_t most);

/// Makes a key of each shape.points() alphas and elements of `betas`. The parties must have agreed
/// on the shape and the count. With chance 2^-safety, big-state throws CheckFailed. Progress is as
/// for generate_keys.
std::vector<fss::MultiKey> generate_multi_keys(channel::Session& session, unsigned party,
                                               const Setting& setting, const fss::MultiShape& shape,
                                               std::span<const Index> alphas, Bytes betas,
                                               int safety = 40);

}  // namespace halftree::dkg
