// Pairs of DPF or DCF keys from the library's dealer, with the functions that they share.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "halftree/schemes/fss/shape.hpp"
#include "testing/points.hpp"
#include "testing/random.hpp"

namespace halftree::testing {

/// Both functions in both layouts.
std::vector<fss::Shape> shapes_of(const arith::Group& group, unsigned bits);
/// Those of every sample group.
std::vector<fss::Shape> sample_shapes(unsigned bits);

std::string describe(const fss::Shape& shape);

struct Dealt {
  Dealt(const fss::Shape& key_shape, Points all_alphas, Buffer all_betas, SeededRandom& random);
  /// With uniform betas, except that a `bit` is 1.
  Dealt(const fss::Shape& key_shape, const Points& all_alphas, SeededRandom& random);

  fss::Keys keys(unsigned party) const { return {{shape, party}, halves.at(party)}; }
  Bytes key(unsigned party, size_t i) const { return keys(party).slice(i, 1).bytes; }
  Bytes beta(size_t i) const;

  /// Function i at x, by its definition.
  Bytes value(size_t i, Index x) const;
  /// Every function at every point, as a vector.
  Buffer values(const Points& points) const;

  fss::Shape shape;
  Points alphas;
  Buffer betas;
  std::array<Buffer, 2> halves;
};

}  // namespace halftree::testing
