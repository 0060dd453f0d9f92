// Tree levels over a lane type. Contracts are in kernel.hpp. Jobs are copied into locals first,
// since the compiler must assume that a store of bytes changes them.
#pragma once

#include "halftree/core/kernel/hash_kernels.hpp"
#include "halftree/core/kernel/lanes.hpp"

namespace halftree::kernel {

/// Expands a level, with the left child that `left_child(batch, x, H(x))` returns.
template <class Lane, class LeftChild>
HALFTREE_INLINE inline void expand_with(const HashKey& key, const Block* parents, Block* children,
                                        size_t count, LeftChild left_child) {
  const Hasher<Lane> hasher(key);
  for_each_batch<Lane>(count, [&]<class Batch>(Batch batch) HALFTREE_INLINE {
    Vec<Lane> hashes[Batch::kVectors];
    hash_batch(hasher, batch, parents, hashes);
    HALFTREE_UNROLL
    for (size_t k = 0; k < Batch::kVectors; ++k) {
      const Vec<Lane> parent = batch.load(parents, k);
      const Vec<Lane> left = left_child(batch, parent, hashes[k]);
      batch.scatter(children, 2 * sizeof(Block), k, left);
      batch.scatter(children + 1, 2 * sizeof(Block), k, left ^ parent);
    }
  });
}

template <class Lane>
Block expand(const HashKey& key, const Block* parents, Block* children, size_t count) {
  Vec<Lane> sum{};
  expand_with<Lane>(key, parents, children, count,
                    [&](auto batch, Vec<Lane>, Vec<Lane> hash) HALFTREE_INLINE {
                      sum ^= batch.used(hash);
                      return hash;
                    });
  return xor_of_blocks<Lane>(sum);
}

template <class Lane>
void expand_shared(const HashKey& key, const Block* parents, Block* children, size_t count,
                   const uint8_t* correction) {
  const typename Lane::Bit control(0);
  const Vec<Lane> word = Lane::broadcast(correction);
  expand_with<Lane>(key, parents, children, count,
                    [&](auto, Vec<Lane> parent, Vec<Lane> hash)
                        HALFTREE_INLINE { return hash ^ Lane::where(control(parent), word); });
}

template <class Lane, class AnyHasher, bool kCorrected>
void step_with(const HashKey& key, const Step job) {
  const AnyHasher hasher(key);
  const typename Lane::Bit control(0);
  for (unsigned level = 0; level < job.levels; ++level) {
    const typename Lane::Bit goes_right(job.bit - level);
    const size_t offset = job.word_offset + level * sizeof(Block);
    for_each_batch<Lane>(job.count, [&]<class Batch>(Batch batch) HALFTREE_INLINE {
      Vec<Lane> hashes[Batch::kVectors];
      hash_batch(hasher, batch, job.nodes, hashes);
      HALFTREE_UNROLL
      for (size_t k = 0; k < Batch::kVectors; ++k) {
        const Vec<Lane> node = batch.load(job.nodes, k);
        Vec<Lane> addend = Lane::where(goes_right(batch.load(job.paths, k)), node);
        if constexpr (kCorrected) {
          addend ^= Lane::where(control(node), batch.gather(job.keys, offset, k));
        }
        batch.store(job.nodes, k, hashes[k] ^ addend);
      }
    });
  }
}

template <class Lane>
void step(const HashKey& key, const Step& job) {
  if (key.each != nullptr) return step_with<Lane, EachHasher<Lane>, true>(key, job);
  job.keys != nullptr ? step_with<Lane, Hasher<Lane>, true>(key, job)
                      : step_with<Lane, Hasher<Lane>, false>(key, job);
}

template <class Lane>
void deal(const HashKey& key, const Deal& request) {
  const Deal job = request;
  const EachHasher<Lane> hasher(key);
  const typename Lane::Bit control(0);
  for_each_batch<Lane, 1>(job.count, [&](auto batch) HALFTREE_INLINE {
    batch.store(job.scratch, 0, sigma<Lane>(batch.load(job.deltas, 0)));
  });

  for (unsigned level = 0; level < job.levels; ++level) {
    const typename Lane::Bit goes_right(job.bit - level);
    const auto deal_batch = [&]<class Batch>(Batch batch) HALFTREE_INLINE {
      Vec<Lane> hashes[2 * Batch::kVectors];
      HALFTREE_UNROLL
      for (size_t k = 0; k < Batch::kVectors; ++k) {
        hashes[2 * k] = hasher.prepare(batch, job.nodes, k);
        hashes[2 * k + 1] = hashes[2 * k] ^ batch.load(job.scratch, k);
      }
      hasher.finish(batch, hashes);
      HALFTREE_UNROLL
      for (size_t k = 0; k < Batch::kVectors; ++k) {
        const Vec<Lane> node = batch.load(job.nodes, k);
        const Vec<Lane> delta = batch.load(job.deltas, k);
        const Vec<Lane> right = goes_right(batch.load(job.paths, k));
        const Vec<Lane> word =
            hashes[2 * k] ^ hashes[2 * k + 1] ^ delta ^ Lane::where(right, delta);
        for (uint8_t* const words : job.words) {
          batch.scatter(words + level * sizeof(Block), job.word_stride, k, word);
        }
        batch.store(job.nodes, k,
                    hashes[2 * k] ^ Lane::where(right, node) ^ Lane::where(control(node), word));
      }
    };
    for_each_batch<Lane, Lane::kBatch / 2>(job.count, deal_batch);
  }
}

}  // namespace halftree::kernel
