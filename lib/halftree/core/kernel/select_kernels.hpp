// Sums of a table's rows under secret bits, by reading every row. The contract is in kernel.hpp.
#pragma once

#include "halftree/core/kernel/lanes.hpp"

namespace halftree::kernel {

/// kCount vectors of one sum. `Word` is what adds, or void for XOR.
template <class Lane, class Word, size_t kCount>
HALFTREE_INLINE inline void sum_selected_column(const uint8_t* row, size_t stride, size_t rows,
                                                const uint8_t* selection, uint8_t* sum) {
  using Bits = typename VectorOf<uint32_t, sizeof(Vec<Lane>)>::Type;
  Vec<Lane> totals[kCount] = {};
  for (size_t first = 0; first < rows; first += 32, selection += 4) {
    uint32_t word = 0;
    __builtin_memcpy(&word, selection, sizeof word);
    Bits clear = Bits{} + ~word;
    for (size_t left = rows - first < 32 ? rows - first : 32; left > 0;
         --left, clear >>= 1, row += stride) {
      const auto mask = reinterpret_cast<Vec<Lane>>((clear & 1) - 1);
      HALFTREE_UNROLL
      for (size_t k = 0; k < kCount; ++k) {
        const Vec<Lane> term = load_vector<Lane>(row + k * sizeof mask) & mask;
        if constexpr (__is_same(Word, void)) {
          totals[k] ^= term;
        } else {
          using Words = typename VectorOf<Word, sizeof mask>::Type;
          totals[k] = reinterpret_cast<Vec<Lane>>(reinterpret_cast<Words>(totals[k]) +
                                                  reinterpret_cast<Words>(term));
        }
      }
    }
  }
  HALFTREE_UNROLL
  for (size_t k = 0; k < kCount; ++k) store_vector<Lane>(sum + k * sizeof(Vec<Lane>), totals[k]);
}

template <class Lane, class Word>
void sum_selected_with(const Selection job) {
  constexpr size_t kNarrow = sizeof(Vec<Lane>);
  for (size_t i = 0; i < job.count; ++i) {
    const uint8_t* const row = job.table + (job.starts != nullptr ? job.starts[i] * job.stride : 0);
    const uint8_t* const bits = job.bits + i * job.bits_stride;
    uint8_t* const sum = job.sums + i * job.row_bytes;
    size_t at = 0;
    for (; at + 3 * kNarrow < job.row_bytes; at += 4 * kNarrow) {
      sum_selected_column<Lane, Word, 4>(row + at, job.stride, job.rows, bits, sum + at);
    }
    for (; at + kNarrow < job.row_bytes; at += 2 * kNarrow) {
      sum_selected_column<Lane, Word, 2>(row + at, job.stride, job.rows, bits, sum + at);
    }
    if (at < job.row_bytes)
      sum_selected_column<Lane, Word, 1>(row + at, job.stride, job.rows, bits, sum + at);
  }
}

template <class Lane>
void sum_selected(const Selection& job) {
  if (job.addition == Addition::u8) return sum_selected_with<Lane, uint8_t>(job);
  if (job.addition == Addition::u16) return sum_selected_with<Lane, uint16_t>(job);
  if (job.addition == Addition::u32) return sum_selected_with<Lane, uint32_t>(job);
  job.addition == Addition::u64 ? sum_selected_with<Lane, uint64_t>(job)
                                : sum_selected_with<Lane, void>(job);
}

}  // namespace halftree::kernel
