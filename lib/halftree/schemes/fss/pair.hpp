// Whether keys belong together. It takes both halves, and so learns the function: it is for tests.
#pragma once

#include <optional>

#include "halftree/schemes/fss/multi_shape.hpp"

namespace halftree::fss {

/// Of as many keys of party 0 as of party 1, with the same parameters, the number of the first pair
/// that does not share a function of its kind, if any does not. It costs a few points for each
/// level.
std::optional<size_t> find_invalid_vartime(const Keys& keys0, const Keys& keys1);

/// Whether two keys share no more points or steps than their shape allows. That takes the whole
/// domain, so it throws BadInput beyond 32 bits.
bool is_valid_pair_vartime(const MultiKey& key0, const MultiKey& key1);

}  // namespace halftree::fss
