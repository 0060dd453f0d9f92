// Secret points, the parties' shares of them, and the function that they make.
#pragma once

#include <array>
#include <vector>

#include "halftree/core/base/bits.hpp"
#include "halftree/schemes/fss/evaluator.hpp"
#include "testing/random.hpp"

namespace halftree::testing {

struct SharedPoints {
  /// Takes the parties' shares of the alphas, and draws those of the betas.
  SharedPoints(const fss::Shape& point_shape, std::array<std::vector<Index>, 2> shares,
               SeededRandom& random)
      : shape(point_shape), alphas(std::move(shares)) {
    for (Buffer& share : betas) share = random.elements(shape.group(), alphas[0].size());
  }

  static SharedPoints of(const fss::Shape& shape, std::vector<Index> points, SeededRandom& random) {
    const std::vector<Index> masks = random.points(shape.bits(), points.size());
    for (size_t i = 0; i < points.size(); ++i) points[i] ^= masks[i];
    return {shape, {masks, points}, random};
  }

  /// The sum of the functions of `count` points, with an element for each place of the domain.
  Buffer table(size_t first, size_t count) const {
    const size_t size = shape.group().bytes();
    Buffer values(size << shape.bits());
    for (size_t i = first; i < first + count; ++i) {
      const auto alpha = static_cast<size_t>(alphas[0][i] ^ alphas[1][i]);
      const size_t end = shape.is_comparison() ? alpha : alpha + 1;
      for (size_t x = shape.is_comparison() ? 0 : alpha; x < end; ++x) {
        for (const Buffer& share : betas) {
          shape.group().add(MutableBytes(values).subspan(x * size, size),
                            Bytes(share).subspan(i * size, size));
        }
      }
    }
    return values;
  }

  /// What a pair of keys adds up to, in the same form.
  Buffer table(const fss::Keys& key0, const fss::Keys& key1) const {
    const size_t count = size_t{1} << shape.bits();
    fss::Evaluator evaluator(shape);
    Buffer sums(shape.group().vector_bytes(count));
    Buffer terms(sums.size());
    evaluator.range(key0, 0, count, sums);
    evaluator.range(key1, 0, count, terms);
    shape.group().add(sums, terms);
    if (shape.group().bits() > 1) return sums;
    Buffer bits(count);
    unpack_bits(sums.data(), bits);
    return bits;
  }

  fss::Shape shape;
  std::array<std::vector<Index>, 2> alphas;
  std::array<Buffer, 2> betas;
};

}  // namespace halftree::testing
