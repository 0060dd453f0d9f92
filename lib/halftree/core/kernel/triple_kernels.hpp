// What Beaver triples are made with: OTs hashed to bits, and rows over F4. Contracts are in
// kernel.hpp.
#pragma once

#include "halftree/core/kernel/tweak_kernels.hpp"

namespace halftree::kernel {

/// Gathers the lsbs of 64 blocks into a word, from the last to come at the top.
template <class Lane>
class Lsbs {
 public:
  HALFTREE_INLINE void add(const Vec<Lane> (&vectors)[4]) {
    HALFTREE_UNROLL
    for (const Vec<Lane>& vector : vectors) spread_ = spread_ >> Lane::kBlocks | vector << 63;
  }

  HALFTREE_INLINE uint64_t word() const {
    uint64_t bits = 0;
    for (size_t b = 0; b < Lane::kBlocks; ++b) bits |= spread_[2 * b] >> (Lane::kBlocks - 1 - b);
    return bits;
  }

 private:
  Vec<Lane> spread_{};
};

template <class Lane, bool kIsSender>
void bit_products_as(const Tweaks& tweaks, const BitProducts job) {
  TweakedHasher<Lane> hasher(tweaks);
  for (size_t word = 0; word < job.words; ++word) {
    Lsbs<Lane> factors;
    Lsbs<Lane> products;
    for (size_t first = 64 * word; first < 64 * (word + 1); first += hasher.kTweaks) {
      Vec<Lane> state[kIsSender ? 2 : 1][4];
      HALFTREE_UNROLL
      for (size_t k = 0; k < 4; ++k) {
        state[0][k] = load_vector<Lane>(job.cots + first + k * Lane::kBlocks);
        if constexpr (kIsSender) state[1][k] = state[0][k] ^ Lane::broadcast(job.delta);
      }
      if constexpr (!kIsSender) factors.add(state[0]);
      hasher(state);
      products.add(state[0]);
      if constexpr (kIsSender) factors.add(state[1]);
    }
    job.products[word] = products.word();
    job.factors[word] = factors.word() ^ (kIsSender ? products.word() : 0);
  }
}

template <class Lane>
void bit_products(const Tweaks& tweaks, const BitProducts& job) {
  (job.delta != nullptr ? bit_products_as<Lane, true> : bit_products_as<Lane, false>)(tweaks, job);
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
