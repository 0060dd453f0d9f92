// Points worth trying in a domain.
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "halftree/core/base/block.hpp"

namespace halftree::testing {

using Points = std::vector<Index>;

inline Points points_from(Index first, size_t count) {
  Points points(count);
  std::iota(points.begin(), points.end(), first);
  return points;
}

inline Points whole_domain(unsigned bits) { return points_from(0, size_t{1} << bits); }

/// Both ends, alpha and its neighbours, and a point that leaves alpha's path at each level.
inline Points points_around(Index alpha, unsigned bits) {
  const Index last = last_index(bits);
  Points points = {0, last, alpha, (alpha - 1) & last, (alpha + 1) & last};
  for (unsigned bit = 0; bit < bits; ++bit) points.push_back(alpha ^ Index{1} << bit);
  return points;
}

/// The start of a run of `count` points with alpha as near its middle as the domain allows.
inline Index start_around(Index alpha, size_t count, unsigned bits) {
  return std::min(alpha - std::min<Index>(alpha, count / 2), last_index(bits) - (count - 1));
}

}  // namespace halftree::testing
