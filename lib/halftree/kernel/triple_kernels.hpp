// What Beaver triples are made with: OTs hashed to bits, and rows over F4. Contracts are in
// kernel.hpp.
#pragma once

#include "halftree/kernel/lanes.hpp"

namespace halftree::kernel {

/// The lsbs of a batch's blocks, in their order.
template <class Lane>
HALFTREE_INLINE inline uint64_t lsbs_of(const Vec<Lane> (&blocks)[Lane::kBatch]) {
  Vec<Lane> spread{};
  HALFTREE_UNROLL
  for (size_t k = 0; k < Lane::kBatch; ++k) spread |= (blocks[k] & 1) << k * Lane::kBlocks;
  uint64_t bits = 0;
  for (size_t b = 0; b < Lane::kBlocks; ++b) bits |= spread[2 * b] << b;
  return bits;
}

template <class Lane>
void bit_products(const AesKey& pi, const BitProducts& request) {
  using Whole = Batch<Lane, Lane::kBatch, Lane::kBlocks>;
  const BitProducts job = request;
  const typename Lane::Cipher cipher(pi);
  Vec<Lane> state[Lane::kBatch];
  const auto load_batch = [&](size_t first, Vec<Lane> offset) HALFTREE_INLINE {
    HALFTREE_UNROLL
    for (size_t k = 0; k < Lane::kBatch; ++k) state[k] = Whole{first}.load(job.cots, k) ^ offset;
  };
  const auto hash_bits = [&](size_t first, Vec<Lane> offset) HALFTREE_INLINE {
    load_batch(first, offset);
    cipher.encrypt(state);
    const uint64_t inner = lsbs_of<Lane>(state);
    Vec<Lane> tweaks = splat<Lane>(job.first_tweak + first, 0);
    for (size_t b = 0; b < Lane::kBlocks; ++b) tweaks[2 * b] += b;
    HALFTREE_UNROLL
    for (size_t k = 0; k < Lane::kBatch; ++k, tweaks += splat<Lane>(Lane::kBlocks, 0))
      state[k] ^= tweaks;
    cipher.encrypt(state);
    return inner ^ lsbs_of<Lane>(state);
  };

  for (size_t word = 0; word < job.words; ++word) {
    uint64_t factors = 0;
    uint64_t products = 0;
    for (size_t bit = 0; bit < 64; bit += Whole::kItems) {
      const size_t first = 64 * word + bit;
      const uint64_t pads = hash_bits(first, Vec<Lane>{});
      products |= pads << bit;
      if (job.delta != nullptr) {
        factors |= (pads ^ hash_bits(first, Lane::broadcast(job.delta))) << bit;
      } else {
        load_batch(first, Vec<Lane>{});
        factors |= lsbs_of<Lane>(state) << bit;
      }
    }
    job.factors[word] = factors;
    job.products[word] = products;
  }
}

/// As many elements of F4 as a vector has bits: low + high * w, where w^2 = w + 1.
template <class Lane>
struct F4Lanes {
  Vec<Lane> low;
  Vec<Lane> high;

  HALFTREE_INLINE static F4Lanes load(const F4Row& row, size_t at) {
    return {load_vector<Lane>(row.low + at), load_vector<Lane>(row.high + at)};
  }

  HALFTREE_INLINE void store(F4Row& row, size_t at) const {
    store_vector<Lane>(row.low + at, low);
    store_vector<Lane>(row.high + at, high);
  }

  HALFTREE_INLINE F4Lanes operator+(F4Lanes other) const {
    return {low ^ other.low, high ^ other.high};
  }

  HALFTREE_INLINE F4Lanes operator*(F4Lanes other) const {
    const Vec<Lane> lows = low & other.low;
    return {lows ^ (high & other.high), lows ^ ((low ^ high) & (other.low ^ other.high))};
  }

  HALFTREE_INLINE F4Lanes times_w() const { return {high, low ^ high}; }
};

// Depth first, so that all but the outermost variables are done in cache.
template <class Lane>
void f4_transform(F4Row* rows, size_t count) {  // NOLINT(misc-no-recursion)
  using F4 = F4Lanes<Lane>;
  const size_t third = count / 3;
  for (size_t part = 0; third > 1 && part < 3; ++part)
    f4_transform<Lane>(rows + part * third, third);
  for (F4Row* row = rows; row != rows + third; ++row) {
    HALFTREE_UNROLL
    for (size_t at = 0; at < sizeof row->low; at += sizeof(Vec<Lane>)) {
      const F4 a = F4::load(row[0], at);
      const F4 b = F4::load(row[third], at);
      const F4 c = F4::load(row[2 * third], at);
      const F4 common = a + (b + c).times_w();
      (a + b + c).store(row[0], at);
      (common + c).store(row[third], at);
      (common + b).store(row[2 * third], at);
    }
  }
}

template <class Lane>
void f4_multiply(F4Row* rows, const F4Row* factors, size_t count) {
  using F4 = F4Lanes<Lane>;
  for (size_t i = 0; i < count; ++i) {
    HALFTREE_UNROLL
    for (size_t at = 0; at < sizeof rows->low; at += sizeof(Vec<Lane>))
      (F4::load(rows[i], at) * F4::load(factors[i], at)).store(rows[i], at);
  }
}

}  // namespace halftree::kernel
