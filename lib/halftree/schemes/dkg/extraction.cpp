#include "halftree/schemes/dkg/extraction.hpp"

#include <algorithm>

#include "halftree/core/base/declassify.hpp"
#include "halftree/schemes/dkg/round.hpp"

namespace halftree::dkg {
namespace {

uint8_t inner_product(Bytes a, Bytes b) {
  uint8_t sum = 0;
  for (size_t i = 0; i < a.size(); ++i) sum ^= a[i] & b[i];
  return static_cast<uint8_t>(__builtin_parity(sum));
}

// Vectors whose inner products with the public `columns` make the identity. Gauss and Jordan's
// steps are kept beside each column, and end as the inverse of the pivots' square.
Rows duals_of(const Rows& columns) {
  const size_t count = columns.count();
  const size_t length = columns.length();
  Rows steps = columns.beside(Rows::bits(count, count));
  for (size_t r = 0; r < count; ++r) steps.flip(r, length + r, 1);

  std::vector<size_t> pivots(count);
  for (size_t r = 0; r < count; ++r) {
    while (pivots[r] < length && steps.bit(r, pivots[r]) == 0) ++pivots[r];
    if (pivots[r] == length) {
      throw CheckFailed(
          "the paths' nodes could not be told apart, which has chance 2^-40 unless the peer "
          "cheats; run again");
    }
    for (size_t other = 0; other < count; ++other) {
      if (other != r && steps.bit(other, pivots[r]) == 1) steps.group().add(steps[other], steps[r]);
    }
  }
  Rows duals = Rows::bits(length, count);
  for (size_t r = 0; r < count; ++r) {
    for (size_t s = 0; s < count; ++s) duals.flip(r, pivots[s], steps.bit(s, length + r));
  }
  return duals;
}

}  // namespace

Rows matrix_product(channel::Session& session, Supply& supply, size_t keys, const Rows& bits,
                    const Rows& rows) {
  const size_t inner = rows.count() / keys;
  const size_t per_key = bits.count() / keys;
  Rows terms = rows.gather(bits.count(), [&](size_t i) { return i / per_key * inner + i % inner; });
  return product(session, supply, bits, std::move(terms)).sums(inner);
}

Rows extract(channel::Session& session, Supply& supply, const Sketched& sketched,
             const Rows& unused) {
  const size_t keys = sketched.keys;
  const size_t sums = sketched.signs.count() / keys;
  const size_t rows = unused.count() / keys;
  Rows weights = Rows::bits(1, keys * rows * sums);  // Of each sum in each row. At first M's.
  for (size_t row = 0; row < keys * rows; ++row) {
    for (size_t j = 0; j < sums; ++j)
      weights.flip(row * sums + j, 0, sketched.signs.bit(row / rows * sums + j, row % rows));
  }

  // Over a whole level, M's columns are unit vectors already: Figure 4, line 12.
  if (!sketched.is_whole) {
    supply.stock(2 * weights.count() + unused.count());
    const Rows blind = Rows::bits(sums, keys * sums).random(session.random());  // P's columns.
    Rows columns = matrix_product(session, supply, keys, weights, blind);
    columns += product(session, supply, unused, columns.random(session.random()));
    columns = opened(session, std::move(columns));
    ct::declassify(columns.bytes());
    for (size_t key = 0; key < keys; ++key) {
      const Rows duals = duals_of(columns.gather(rows, [&](size_t r) { return key * rows + r; }));
      for (size_t r = 0; r < rows; ++r) {
        for (size_t j = 0; j < sums; ++j)
          weights[(key * rows + r) * sums + j][0] = inner_product(duals[r], blind[key * sums + j]);
      }
    }
  }
  return matrix_product(session, supply, keys, weights, sketched.differences);
}

}  // namespace halftree::dkg
