#include "halftree/schemes/fss/pair.hpp"

#include <algorithm>

#include "halftree/core/base/bits.hpp"
#include "halftree/core/base/constant_time.hpp"
#include "halftree/schemes/fss/evaluator.hpp"

namespace halftree::fss {
namespace {

// Follows the path on which the two trees differ. Beside it they must be equal, so that one point
// stands for each subtree there. Returns those points, and every point at the path's end, in order.
std::optional<SecretVector<Index>> telling_points(const KeyParameters& parameters,
                                                  const uint8_t* key0, const uint8_t* key1) {
  const Shape& shape = parameters.shape;
  KeyHashes hashes(shape);
  const crypto::CcrHash hash = hashes.of(parameters, key0);
  auto node = load<Block>(key0);
  const Block delta = node ^ load<Block>(key1);
  if (delta.lsb() == 0 ||
      !std::equal(key0 + sizeof node, key0 + shape.key_bytes(), key1 + sizeof node)) {
    return std::nullopt;
  }

  SecretVector<Index> points;
  Index path = 0;
  unsigned level = 0;
  for (; level < shape.depth() && !shape.is_narrow_step(level); ++level) {
    const auto word = load<Block>(key0 + Shape::word_offset(level));
    const Block left = hash(node);
    const Block left_gap = left ^ hash(node ^ delta) ^ word;
    if (left_gap != delta && left_gap != Block{}) return std::nullopt;
    const uint64_t goes_right = left_gap == Block{} ? 1 : 0;
    const unsigned bit = shape.bits() - 1 - level;
    points.push_back(path | Index{1 - goes_right} << bit);
    path |= Index{goes_right} << bit;
    node = left ^ (node & ct::mask(goes_right)) ^ (word & ct::mask(node.lsb()));
  }
  for (Index slot = 0; slot >> (shape.bits() - level) == 0; ++slot) points.push_back(path | slot);
  std::ranges::sort(points);
  return points;
}

// A point function is not zero in one place at most. A comparison is one value, and then zero.
bool has_form(const Shape& shape, Bytes elements) {
  const size_t size = shape.group().bytes();
  size_t nonzero = 0;
  size_t as_first = 0;
  for (size_t i = 0; i * size < elements.size(); ++i) {
    const Bytes element = elements.subspan(i * size, size);
    if (std::ranges::all_of(element, [](uint8_t byte) { return byte == 0; })) continue;
    ++nonzero;
    if (as_first == i && std::ranges::equal(element, elements.first(size))) ++as_first;
  }
  return shape.is_comparison() ? as_first == nonzero && nonzero * size < elements.size()
                               : nonzero <= 1;
}

}  // namespace

std::optional<size_t> find_invalid_vartime(const Keys& keys0, const Keys& keys1) {
  expects(keys0.size() == keys1.size(), "keys come in pairs");
  const Shape& shape = keys0.parameters.shape;
  const arith::Group& group = shape.group();
  Evaluator evaluator(shape);
  SecretBytes buffer0;
  SecretBytes buffer1;
  for (size_t i = 0; i < keys0.size(); ++i) {
    const auto points = telling_points(keys0.parameters, keys0[i], keys1[i]);
    if (!points) return i;
    MutableBytes sums = buffer0.room(group.vector_bytes(points->size()));
    evaluator.points(keys0.slice(i, 1), *points, sums);
    evaluator.points(keys1.slice(i, 1), *points, buffer1.room(sums.size()));
    group.add(sums, buffer1.room(sums.size()));
    if (group.bits() == 1) {
      sums = buffer1.room(points->size());
      unpack_bits(buffer0.data(), sums);
    }
    if (!has_form(shape, sums)) return i;
  }
  return std::nullopt;
}

bool is_valid_pair_vartime(const MultiKey& key0, const MultiKey& key1) {
  const MultiShape& shape = key0.shape;
  const arith::Group& group = shape.group();
  const unsigned bits = shape.single().bits();
  if (bits > 32)
    throw BadInput(
        "keys for many points are checked over their whole domain, so only up to 32 bits");
  const size_t tile = size_t{1} << std::min(bits, 12U);
  const auto evaluator = MultiEvaluator::make(shape);
  SecretBytes sums(group.vector_bytes(tile));
  SecretBytes terms(sums.size());
  SecretBytes unpacked(tile);
  SecretBytes usual(group.bytes());  // Zero, or for intervals the last value.
  size_t changes = 0;
  for (Index first = 0; first >> bits == 0; first += tile) {
    evaluator->range(key0, first, tile, sums);
    evaluator->range(key1, first, tile, terms);
    group.add(sums, terms);
    if (group.bits() == 1) unpack_bits(sums.data(), unpacked);
    for (ByteReader elements(group.bits() == 1 ? unpacked : sums); !elements.rest().empty();) {
      const Bytes element = elements.take(usual.size());
      if (std::ranges::equal(element, usual)) continue;
      if (++changes > shape.points()) return false;
      if (shape.has_intervals()) copy_bytes(usual.data(), element);
    }
  }
  return true;
}

}  // namespace halftree::fss
