// The one LPN encoder: it adds a public sparse matrix times a secret to the noise.
//
// Sample i takes kColumnWeight elements of the secret, at places that AES-128 under the matrix's
// key gives for counters 2i and 2i + 1. Instances under one matrix lie side by side in a row, as do
// a receiver's values and MACs, so one cache line serves them all. Addresses depend only on the
// matrix.
//
// Entries are ones, except over GF(2^128), where ones would split a sample into 128 binary samples.
// Over GF(2) a column must not cancel to nothing, which would show its noise. So if its places XOR
// to zero, the lowest bit of the first is flipped.
#pragma once

#include <array>
#include <concepts>
#include <span>

#include "halftree/blocks/lpn/parameters.hpp"
#include "halftree/core/arith/prime_field.hpp"
#include "halftree/core/crypto/aes.hpp"
#include "halftree/core/kernel/wide_gf.hpp"

namespace halftree::lpn {

/// It keeps buffers between calls; give each thread its own.
class Encoder {
 public:
  Encoder(const Set& set, const Block& matrix_key) : set_(set), aes_(matrix_key) {}

  /// Adds samples `first` onwards to `rows`. `secret` has set.secret_size() rows of as many words.
  /// A word is a field's element, or a node, whose bits are samples over GF(2).
  ///
  /// `lay_noise(row, count)` is called for each few rows just before they are added to. Done in
  /// such small steps, its work and that of the matrix fall in the time spent waiting for the
  /// secret.
  template <class Word, class LayNoise = void (*)(size_t, size_t)>
  void add_samples(
      std::span<const Word> secret, uint64_t first, std::span<Word> rows,
      LayNoise lay_noise = [](size_t, size_t) {}) {
    const size_t width = secret.size() / set_.secret_size();
    const kernel::Kernels& kernels = kernel::active();
    constexpr size_t kStep = std::same_as<Word, Block> ? kLongStep : kShortStep;
    const std::span<Block> places = std::span(places_).first(kStep * kBlocksPerRow + kAheadBlocks);
    draw_places<Word>(first, places.last(kAheadBlocks));

    for (size_t done = 0, total = rows.size() / width; done < total; done += kStep) {
      std::memcpy(places.data(), places.last(kAheadBlocks).data(), kAheadBlocks * sizeof(Block));
      draw_places<Word>(first + done + kernel::kGatherAhead, places.subspan(kAheadBlocks));
      const kernel::Gather job{.secret = secret.data(),
                               .row_bytes = width * sizeof(Word),
                               .places = bytes_of(places).data(),
                               .place_mask = place_mask(),
                               .coefficients = coefficients_.data(),
                               .rows = &rows[done * width],
                               .count = std::min(kStep, total - done)};
      lay_noise(done, job.count);
      if constexpr (std::same_as<Word, Block>) {
        kernels.gather_bits(job);
      } else if constexpr (std::same_as<Word, kernel::Gf128>) {
        aes_.encrypt_counters(kFirstCoefficient + kColumnWeight * (first + done), coefficients_);
        kernels.gather_gf128(job);
      } else if constexpr (std::same_as<Word, arith::P61>) {
        kernels.gather_p61(job);
      } else if constexpr (WideNode<Word>) {
        gather<kernel::WideGf<Word>>(job, width);
      } else {
        gather<Word>(job, width);
      }
    }
  }

 private:
  static_assert(kColumnWeight == kernel::kGatherWeight);
  static constexpr size_t kShortStep = 16;
  static constexpr size_t kLongStep = 128;  // XORs leave too little work to fill the waits.
  static constexpr size_t kBlocksPerRow = kernel::kPlaceBytesPerRow / sizeof(Block);
  static constexpr size_t kAheadBlocks = kernel::kGatherAhead * kBlocksPerRow;
  static constexpr uint64_t kFirstCoefficient = uint64_t{1} << 63;

  uint32_t place_mask() const { return static_cast<uint32_t>(set_.secret_size() - 1); }

  template <class Word>
  void draw_places(uint64_t first, std::span<Block> places) const {
    aes_.encrypt_counters(kBlocksPerRow * first, places);
    if constexpr (AnyNode<Word>) {
      const uint32_t mask = place_mask();
      for (size_t at = 0; at < places.size(); at += kBlocksPerRow) {
        const uint8_t* const row = bytes_in(places[at]).data();
        uint64_t pairs = 0;
        for (size_t j = 0; j < kColumnWeight; j += 2) pairs ^= load<uint64_t>(row + 3 * j);
        if (((pairs ^ pairs >> 24) & mask) == 0) places[at].low ^= 1;
      }
    }
  }

  // For words of several limbs.
  template <class Field>
  static void gather(const kernel::Gather& job, size_t width) {
    const auto entry = [&](size_t i, size_t j) {
      const auto place = load<uint32_t>(job.places + i * kernel::kPlaceBytesPerRow + 3 * j);
      return static_cast<const Field*>(job.secret) + (place & job.place_mask) * width;
    };
    for (size_t i = 0; i < job.count; ++i) {
      Field* const row = static_cast<Field*>(job.rows) + i * width;
      for (size_t w = 0; w < width; ++w) {
        typename Field::Sum sum;
        sum.add(row[w]);
        for (size_t j = 0; j < kColumnWeight; ++j) {
          const Bytes later = bytes_in(entry(i + kernel::kGatherAhead / 2, j)[w]);
          __builtin_prefetch(&later.front(), 0, 2);
          __builtin_prefetch(&later.back(), 0, 2);
          sum.add(entry(i, j)[w]);
        }
        row[w] = sum.total();
      }
    }
  }

  Set set_;
  crypto::Aes aes_;
  alignas(64) std::array<Block, kLongStep * kBlocksPerRow + kAheadBlocks> places_{};
  std::array<Block, kShortStep * kColumnWeight> coefficients_{};
};

}  // namespace halftree::lpn
