// Levels 192 and 256 over a lane type. Contracts are in kernel.hpp.
#pragma once

#include "halftree/core/kernel/lanes.hpp"

namespace halftree::kernel {

// A node is its own AES key, so there is a key schedule for each. The lane runs those of four
// vectors at once, under both constants. The last batch repeats the last node.
template <class Lane, size_t kBytes>
void hash_wide_of(const WideHash job) {
  constexpr size_t kNodes = 4 * Lane::kBlocks;
  typename Lane::template KeyBatch<kBytes> keys(job.constants);
  for (size_t first = 0; first < job.count; first += kNodes) {
    const auto number = [&](size_t k, size_t b) HALFTREE_INLINE {
      const size_t i = first + k * Lane::kBlocks + b;
      return i < job.count ? i : job.count - 1;
    };
    const auto blocks_at = [&](size_t k, size_t offset) HALFTREE_INLINE {
      const uint8_t* const base = static_cast<const uint8_t*>(job.nodes) + offset;
      return Lane::join(base + number(k, 0) * kBytes, base + number(k, Lane::kBlocks - 1) * kBytes);
    };
    Vec<Lane> ends[4];
    HALFTREE_UNROLL
    for (size_t k = 0; k < 4; ++k) ends[k] = blocks_at(k, kBytes - sizeof(Block));
    keys.set(ends);

    for (size_t tweak = 0; tweak < job.tweaks; ++tweak) {
      Vec<Lane> inputs[4];
      Vec<Lane> state[2][4];
      HALFTREE_UNROLL
      for (size_t k = 0; k < 4; ++k) {
        const Vec<Lane> swapped = Lane::swap_halves(blocks_at(k, 0) ^ splat<Lane>(tweak, 0));
        state[0][k] = state[1][k] = inputs[k] = swapped ^ Lane::low_to_high(swapped);
      }
      keys.encrypt(state);
      HALFTREE_UNROLL
      for (size_t i = 0; i < kNodes; ++i) {
        const size_t k = i / Lane::kBlocks;
        const size_t b = i % Lane::kBlocks;
        uint8_t* const out =
            static_cast<uint8_t*>(job.hashes) + number(k, b) * job.node_stride + tweak * kBytes;
        uint8_t second[sizeof(Block)];
        Lane::extract(state[0][k] ^ inputs[k], b, out);
        Lane::extract(state[1][k] ^ inputs[k], b, second);
        __builtin_memcpy(out + sizeof(Block), second, kBytes - sizeof(Block));
      }
    }
  }
}

template <class Lane>
void hash_wide(const WideHash& job) {
  job.node_bytes == 24 ? hash_wide_of<Lane, 24>(job) : hash_wide_of<Lane, 32>(job);
}

template <class Lane, size_t kWords>
void carryless_dot_of(const uint64_t* a, const uint64_t* b, size_t count, uint64_t* product) {
  Vec<Lane> columns[2 * kWords - 1] = {};
  for_each_batch<Lane, 1>(count, [&]<class Batch>(Batch batch) HALFTREE_INLINE {
    // Has word i low in each block, and reads nothing past an element.
    const auto word = [&](const uint64_t* elements, size_t i) HALFTREE_INLINE {
      const uint64_t* const at = elements + batch.first * kWords + (i == 0 ? 0 : i - 1);
      const Vec<Lane> blocks = Lane::join(at, at + (Batch::kItems - 1) * kWords);
      return i == 0 ? blocks : Lane::swap_halves(blocks);
    };
    HALFTREE_UNROLL
    for (size_t i = 0; i < kWords; ++i) {
      const Vec<Lane> factor = batch.used(word(a, i));
      HALFTREE_UNROLL
      for (size_t j = 0; j < kWords; ++j) columns[i + j] ^= Lane::multiply_low(factor, word(b, j));
    }
  });
  product[0] = 0;
  HALFTREE_UNROLL
  for (size_t i = 0; i < 2 * kWords - 1; ++i) {
    const Block column = xor_of_blocks<Lane>(columns[i]);
    product[i] ^= column.low;
    product[i + 1] = column.high;
  }
}

template <class Lane>
void carryless_dot(const void* a, const void* b, size_t count, size_t words, uint64_t* product) {
  const auto dot = words == 3 ? carryless_dot_of<Lane, 3> : carryless_dot_of<Lane, 4>;
  dot(static_cast<const uint64_t*>(a), static_cast<const uint64_t*>(b), count, product);
}

}  // namespace halftree::kernel
