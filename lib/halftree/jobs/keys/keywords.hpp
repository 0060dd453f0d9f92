// Keywords as points, for two-server search: section 5.2 of "Improved Constructions for Distributed
// Multi-Point Functions". A keyword's point is the top bits of its hash, in its kind's spelling.
#pragma once

#include "halftree/jobs/keys/points.hpp"
#include "halftree/jobs/run/arguments.hpp"
#include "halftree/schemes/fss/multi_point.hpp"

namespace halftree::jobs {

/// Reads `input`, which has lines KEYWORD or lines KEYWORD<TAB>WEIGHT, or with `column` is a table.
/// Returns the byte of the keywords' items::Form.
uint8_t read_weighted_keywords(const Arguments& arguments, fss::MultiFunction& function);

/// The distinct points of the set in `keywords`. Any number of them sort in bounded memory.
Points read_keyword_points(const Arguments& arguments, unsigned bits, uint8_t form);

}  // namespace halftree::jobs
