#include "halftree/schemes/dkg/sketch.hpp"

#include <algorithm>

namespace halftree::dkg {
namespace {

void add_to(std::span<Block> sums, const Block* terms) {
  for (Block& sum : sums) sum ^= *terms++;
}

}  // namespace

// Adding up the blocks costs twice their number, so a small level has few.
Sketch::Sketch(const Block& key, unsigned level, size_t sums, size_t width)
    : cipher_(key),
      sums_(sums),
      width_(width),
      is_whole_(level < 32 && sums == size_t{1} << level),
      bits_(is_whole_ ? level : std::clamp(level, 4U, width > 4 ? 10U : 11U) - 3),
      partitions_(is_whole_ ? 1 : ceil_div(sums, bits_)),
      blocks_((partitions_ << bits_) * width) {}

void Sketch::add(Index first, std::span<const Block> rows) {
  const size_t count = rows.size() / width_;
  if (is_whole_) return add_to(blocks(0, static_cast<size_t>(first), count), rows.data());

  const size_t stride = ceil_div(partitions_, sizeof(Block));
  numbers_.resize(count * stride);
  cipher_.encrypt_counters(static_cast<uint64_t>(first) * stride, numbers_);
  const Bytes numbers = bytes_of(std::span(numbers_));
  for (size_t partition = 0; partition < partitions_; ++partition) {
    for (size_t i = 0; i < count; ++i) {
      const size_t number = numbers[i * stride * sizeof(Block) + partition] % (1U << bits_);
      add_to(blocks(partition, number, 1), &rows[i * width_]);
    }
  }
}

void Sketch::finish(MutableBytes sums) {
  const std::span<Block> totals{reinterpret_cast<Block*>(sums.data()), sums_ * width_};
  if (is_whole_) add_to(totals, blocks_.data());
  for (size_t partition = 0; !is_whole_ && partition < partitions_; ++partition) {
    // The upper half has the top bit set. Folded onto the lower, it leaves the other bits' sums.
    for (unsigned bit = bits_; bit-- > 0;) {
      const size_t half = size_t{1} << bit;
      const size_t sum = partition * bits_ + bit;
      for (size_t i = 0; sum < sums_ && i < half; ++i)
        add_to(totals.subspan(sum * width_, width_), blocks(partition, half + i, 1).data());
      add_to(blocks(partition, 0, half), blocks(partition, half, half).data());
    }
  }
  std::ranges::fill(blocks_, Block{});
}

}  // namespace halftree::dkg
