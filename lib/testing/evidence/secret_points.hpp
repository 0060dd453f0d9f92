// Points and values in range, drawn with no branch on them.
#pragma once

#include <bit>

#include "halftree/core/crypto/random.hpp"
#include "halftree/schemes/fss/shape.hpp"

namespace halftree::testing {

struct SecretPoints {
  SecretPoints(const fss::Shape& shape, size_t count, crypto::Random& random)
      : alphas(count), betas(count * shape.group().bytes()) {
    for (Index& alpha : alphas) alpha = random.draw<Index>() >> (128 - shape.bits());
    const arith::Group& group = shape.group();
    const size_t bits = group.family() == arith::Group::Family::modular
                            ? std::bit_width(group.size()) - 1
                            : group.bits();
    for (size_t i = 0; i < betas.size(); ++i) {
      const size_t left = bits - std::min(bits, 8 * (i % group.bytes()));
      betas[i] = random.draw<uint8_t>() >> (8 - std::min<size_t>(left, 8));
    }
  }

  SecretVector<Index> alphas;
  SecretBytes betas;
};

}  // namespace halftree::testing
