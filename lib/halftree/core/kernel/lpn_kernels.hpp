// The LPN gather, over a lane type. Contracts are in kernel.hpp.
//
// The secret is larger than the second-level cache, so the pace is that of cache lines arriving.
// Each is asked for some rows ahead, and all else is done in the shadow of that wait.
#pragma once

#include "halftree/core/kernel/field_kernels.hpp"
#include "halftree/core/kernel/lanes.hpp"

namespace halftree::kernel {

/// Finds the rows of the secret that a job's entries name.
template <class Lane, size_t kRowBytes>
class Entries {
 public:
  explicit Entries(const Gather& job)
      : secret_(static_cast<const uint8_t*>(job.secret)),
        places_(job.places),
        mask_(job.place_mask) {}

  HALFTREE_INLINE const uint8_t* at(size_t row, size_t j) const {
    uint32_t place = 0;
    __builtin_memcpy(&place, places_ + row * kPlaceBytesPerRow + 3 * j, sizeof place);
    return secret_ + size_t{place & mask_} * kRowBytes;
  }

  /// Asks for a cache line of entry j of a later row. A lone instance's short rows stay in cache.
  HALFTREE_INLINE void prefetch(size_t row, size_t j, size_t offset = 0) const {
    if (kRowBytes > 16) __builtin_prefetch(at(row + kGatherAhead, j) + offset, 0, 2);
  }

 private:
  const uint8_t* secret_;
  const uint8_t* places_;
  uint32_t mask_;
};

/// A row of up to 64 bytes, in vectors no wider than the lane's.
template <class Lane, size_t kRowBytes>
struct RowOf {
  static constexpr size_t kBytes = kRowBytes < sizeof(Vec<Lane>) ? kRowBytes : sizeof(Vec<Lane>);
  using Part = typename VectorOf<uint64_t, kBytes>::Type;

  HALFTREE_INLINE static Part load(const uint8_t* at) {
    Part part;
    __builtin_memcpy(&part, at, kBytes);
    return part;
  }

  /// Sets each part of each row to `sum(part, entry)`, where entry(j) loads that of entry j.
  template <class Sum>
  HALFTREE_INLINE static void gather(const Gather& job, Sum sum) {
    auto* const rows = static_cast<uint8_t*>(job.rows);
    const Entries<Lane, kRowBytes> entries(job);
    for (size_t i = 0, count = job.count; i < count; ++i) {
      HALFTREE_UNROLL
      for (size_t j = 0; j < kGatherWeight; ++j) entries.prefetch(i, j);
      Part totals[kRowBytes / kBytes];
      HALFTREE_UNROLL
      for (size_t at = 0; at < kRowBytes; at += kBytes) {
        totals[at / kBytes] = sum(load(rows + i * kRowBytes + at), [&](size_t j) HALFTREE_INLINE {
          return load(entries.at(i, j) + at);
        });
      }
      HALFTREE_UNROLL
      for (size_t at = 0; at < kRowBytes; at += kBytes) {
        __builtin_memcpy(rows + i * kRowBytes + at, &totals[at / kBytes], kBytes);
      }
    }
  }
};

template <class Lane, size_t kRowBytes>
void gather_bits_of(const Gather& job) {
  RowOf<Lane, kRowBytes>::gather(job, [](auto sum, auto entry) HALFTREE_INLINE {
    HALFTREE_UNROLL
    for (size_t j = 0; j < kGatherWeight; ++j) sum ^= entry(j);
    return sum;
  });
}

template <class Lane>
void gather_bits(const Gather& job) {
  job.row_bytes == 16 ? gather_bits_of<Lane, 16>(job) : gather_bits_of<Lane, 64>(job);
}

template <class Lane, size_t kRowBytes>
void gather_p61_of(const Gather& job) {
  RowOf<Lane, kRowBytes>::gather(job, [](auto sum, auto entry) HALFTREE_INLINE {
    HALFTREE_UNROLL
    for (size_t j = 0; j < kGatherWeight; ++j) sum = (j == 5 ? p61_fold(sum) : sum) + entry(j);
    return p61_reduce(sum);
  });
}

template <class Lane>
void gather_p61(const Gather& job) {
  if (job.row_bytes == 8) return gather_p61_of<Lane, 8>(job);
  if (job.row_bytes == 16) return gather_p61_of<Lane, 16>(job);
  job.row_bytes == 32 ? gather_p61_of<Lane, 32>(job) : gather_p61_of<Lane, 64>(job);
}

// Prefetches are spread among the products, or else the two would take turns.
template <class Lane, size_t kWidth>
void gather_gf128_of(const Gather job) {
  constexpr size_t kBatch = kWidth >= 2 * Lane::kBlocks ? 2 : 1;
  const Entries<Lane, kWidth * sizeof(Block)> entries(job);
  for (size_t i = 0; i < job.count; ++i) {
    Block* const row = static_cast<Block*>(job.rows) + i * kWidth;
    for_each_batch<Lane, kBatch>(kWidth, [&]<class Batch>(Batch batch) HALFTREE_INLINE {
      ProductSum<Lane> sums[Batch::kVectors];
#pragma GCC unroll 1
      for (size_t j = 0; j < kGatherWeight; ++j) {
        if (batch.first % 4 == 0) entries.prefetch(i, j, batch.first * sizeof(Block));
        const auto* const entry = reinterpret_cast<const Block*>(entries.at(i, j));
        const Vec<Lane> coefficient = Lane::broadcast(job.coefficients + i * kGatherWeight + j);
        const Vec<Lane> middle = ProductSum<Lane>::middle_of(coefficient);
        HALFTREE_UNROLL
        for (size_t k = 0; k < Batch::kVectors; ++k)
          sums[k].add(batch.load(entry, k), coefficient, middle);
      }
      HALFTREE_UNROLL
      for (size_t k = 0; k < Batch::kVectors; ++k)
        batch.store(row, k, batch.load(row, k) ^ sums[k].total());
    });
  }
}

template <class Lane>
void gather_gf128(const Gather& job) {
  if (job.row_bytes == 16) return gather_gf128_of<Lane, 1>(job);
  if (job.row_bytes == 32) return gather_gf128_of<Lane, 2>(job);
  job.row_bytes == 64 ? gather_gf128_of<Lane, 4>(job) : gather_gf128_of<Lane, 8>(job);
}

template <class Lane, size_t kTrees>
void place_cot_noise_of(const Block* const* leaves, const uint32_t* noisy, size_t first,
                        size_t count, Block* rows) {
  using Counters = typename VectorOf<uint32_t, sizeof(Vec<Lane>)>::Type;
  const Vec<Lane> lsb = splat<Lane>(1, 0);
  for_each_batch<Lane, 1>(kTrees, [&]<class Batch>(Batch trees) HALFTREE_INLINE {
    const size_t last = trees.first + Batch::kItems - 1;
    const Block* const left = leaves[trees.first] + first;
    const Block* const right = leaves[last] + first;
    Counters distance = Counters{} + noisy[trees.first];
    distance[4 * (Lane::kBlocks - 1)] = noisy[last];
    distance -= static_cast<uint32_t>(first);
    for (size_t i = 0; i < count; ++i, distance -= 1) {
      const auto here = reinterpret_cast<Vec<Lane>>(distance == 0);
      trees.store(rows + i * kTrees, 0, (Lane::join(left + i, right + i) & ~lsb) | (here & lsb));
    }
  });
}

template <class Lane>
void place_cot_noise(const Block* const* leaves, const uint32_t* noisy, size_t trees, size_t first,
                     size_t count, Block* rows) {
  trees == 1 ? place_cot_noise_of<Lane, 1>(leaves, noisy, first, count, rows)
             : place_cot_noise_of<Lane, 4>(leaves, noisy, first, count, rows);
}

}  // namespace halftree::kernel
