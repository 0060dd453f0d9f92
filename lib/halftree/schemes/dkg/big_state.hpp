// The levels of Figure 4, for multi_keys.cpp.
#pragma once

#include "halftree/schemes/dkg/masks.hpp"
#include "halftree/schemes/fss/multi_shape.hpp"

namespace halftree::dkg {

/// Fills `keys`, which are blank. A sketch has `spare_sums` more sums than its level has rows.
void make_big_state(channel::Session& session, const Setting& setting, Supply& supply,
                    size_t spare_sums, std::span<const Index> alphas, Bytes betas,
                    std::span<fss::MultiKey> keys);

}  // namespace halftree::dkg
