// From last nodes to rows of group elements, over a lane type. Contracts are in kernel.hpp.
#pragma once

#include "halftree/core/kernel/hash_kernels.hpp"
#include "halftree/core/kernel/lanes.hpp"

namespace halftree::kernel {

template <class Lane>
struct XorAdder {
  HALFTREE_INLINE static Vec<Lane> add(Vec<Lane> a, Vec<Lane> b) { return a ^ b; }
  HALFTREE_INLINE static Vec<Lane> subtract(Vec<Lane> a, Vec<Lane> b) { return a ^ b; }
};

template <class Lane, class Word>
struct WordAdder {
  using Words = typename VectorOf<Word, sizeof(Vec<Lane>)>::Type;

  HALFTREE_INLINE static Vec<Lane> add(Vec<Lane> a, Vec<Lane> b) {
    return reinterpret_cast<Vec<Lane>>(reinterpret_cast<Words>(a) + reinterpret_cast<Words>(b));
  }
  HALFTREE_INLINE static Vec<Lane> subtract(Vec<Lane> a, Vec<Lane> b) {
    return reinterpret_cast<Vec<Lane>>(reinterpret_cast<Words>(a) - reinterpret_cast<Words>(b));
  }
};

/// 128-bit integers. A comparison gives -1 where the low word carries or borrows.
template <class Lane>
struct BlockAdder {
  HALFTREE_INLINE static Vec<Lane> add(Vec<Lane> a, Vec<Lane> b) {
    const Vec<Lane> sum = a + b;
    return sum - Lane::low_to_high(reinterpret_cast<Vec<Lane>>(sum < a));
  }
  HALFTREE_INLINE static Vec<Lane> subtract(Vec<Lane> a, Vec<Lane> b) {
    return a - b + Lane::low_to_high(reinterpret_cast<Vec<Lane>>(a < b));
  }
};

/// What a job adds to its pads.
enum class Terms : uint8_t { none, correction, both };

template <class Lane, class AnyHasher, class Adder, bool kNegate, Terms kTerms>
void fan_out_with(const HashKey& key, const FanOut job) {
  const AnyHasher hasher(key);
  const typename Lane::Bit control(0);

  const size_t whole_blocks = job.row_bytes / sizeof(Block);
  const size_t blocks = (job.row_bytes + sizeof(Block) - 1) / sizeof(Block);
  Vec<Lane> tweaks[kMaxRowBytes / sizeof(Block)];
  Vec<Lane> words[kMaxRowBytes / sizeof(Block)];
  for (size_t j = 0; j < blocks; ++j) {
    tweaks[j] = sigma<Lane>(splat<Lane>(job.first_tweak + j, 0));
    Vec<Lane> word{};
    if (job.correction != nullptr && j < whole_blocks) {
      word = Lane::broadcast(job.correction + j * sizeof(Block));
    } else if (job.correction != nullptr) {
      __builtin_memcpy(&word, job.correction + j * sizeof(Block), job.row_bytes % sizeof(Block));
      word = Lane::broadcast(&word);
    }
    words[j] = kNegate ? Adder::subtract(Vec<Lane>{}, word) : word;
  }

  for_each_batch<Lane>(job.count, [&]<class Batch>(Batch batch) HALFTREE_INLINE {
    Vec<Lane> inputs[Batch::kVectors];
    Vec<Lane> controls[Batch::kVectors];
    HALFTREE_UNROLL
    for (size_t k = 0; k < Batch::kVectors; ++k) {
      inputs[k] = hasher.prepare(batch, job.nodes, k);
      controls[k] = control(batch.load(job.nodes, k));
    }
    // The last block goes first, so that the next row overwrites whatever it spills.
    for (size_t j = blocks; j-- > 0;) {
      Vec<Lane> pads[Batch::kVectors];
      HALFTREE_UNROLL
      for (size_t k = 0; k < Batch::kVectors; ++k) pads[k] = inputs[k] ^ tweaks[j];
      hasher.finish(batch, pads);
      HALFTREE_UNROLL
      for (size_t k = 0; k < Batch::kVectors; ++k) {
        Vec<Lane> term{};
        if constexpr (kTerms != Terms::none) term = Lane::where(controls[k], words[j]);
        if constexpr (kTerms == Terms::both) term = Adder::add(term, batch.load(job.addends, k));
        batch.scatter(job.rows + j * sizeof(Block), job.row_bytes, k,
                      kNegate ? Adder::subtract(term, pads[k]) : Adder::add(pads[k], term));
      }
    }
  });
}

template <class Lane, class Adder, bool kNegate>
void fan_out_signed(const HashKey& key, const FanOut& job) {
  if (key.each != nullptr)
    return fan_out_with<Lane, EachHasher<Lane>, Adder, kNegate, Terms::correction>(key, job);
  job.addends != nullptr
      ? fan_out_with<Lane, Hasher<Lane>, Adder, kNegate, Terms::both>(key, job)
      : fan_out_with<Lane, Hasher<Lane>, Adder, kNegate, Terms::correction>(key, job);
}

template <class Lane, class Adder>
void fan_out_adding(const HashKey& key, const FanOut& job) {
  job.negate ? fan_out_signed<Lane, Adder, true>(key, job)
             : fan_out_signed<Lane, Adder, false>(key, job);
}

template <class Lane>
void fan_out(const HashKey& key, const FanOut& job) {
  if (job.correction == nullptr && job.addends == nullptr && !job.negate) {
    return key.each != nullptr
               ? fan_out_with<Lane, EachHasher<Lane>, XorAdder<Lane>, false, Terms::none>(key, job)
               : fan_out_with<Lane, Hasher<Lane>, XorAdder<Lane>, false, Terms::none>(key, job);
  }
  switch (job.addition) {
    case Addition::exclusive_or:
      return fan_out_signed<Lane, XorAdder<Lane>, false>(key, job);
    case Addition::u8:
      return fan_out_adding<Lane, WordAdder<Lane, uint8_t>>(key, job);
    case Addition::u16:
      return fan_out_adding<Lane, WordAdder<Lane, uint16_t>>(key, job);
    case Addition::u32:
      return fan_out_adding<Lane, WordAdder<Lane, uint32_t>>(key, job);
    case Addition::u64:
      return fan_out_adding<Lane, WordAdder<Lane, uint64_t>>(key, job);
    case Addition::u128:
      return fan_out_adding<Lane, BlockAdder<Lane>>(key, job);
  }
}

/// Works on a word of each node, so a vector holds twice as many nodes as it does blocks.
template <class Lane, class Word, class Combine>
HALFTREE_INLINE inline void truncate_with(const Truncate& job, Combine combine) {
  constexpr size_t kNodes = 2 * Lane::kBlocks;
  using Words = typename VectorOf<Word, kNodes * sizeof(Word)>::Type;
  const auto words_of = [&](const Block* nodes) HALFTREE_INLINE {
    const Vec<Lane> even = Lane::join(nodes, nodes + kNodes - 2);
    const Vec<Lane> odd = Lane::join(nodes + 1, nodes + kNodes - 1);
    const Vec<Lane> low = Lane::low_words(even, odd);
    const Vec<Lane> pads = low >> 1 | Lane::high_words(even, odd) << 63;
    return __builtin_convertvector(combine(pads, 0 - (low & 1)), Words);
  };
  size_t i = 0;
  for (; i + kNodes <= job.count; i += kNodes) {
    const Words words = words_of(job.nodes + i);
    __builtin_memcpy(job.words + i * sizeof(Word), &words, sizeof words);
  }
  if (i == job.count) return;
  Vec<Lane> last[2] = {};
  __builtin_memcpy(last, job.nodes + i, (job.count - i) * sizeof(Block));
  const Words words = words_of(reinterpret_cast<const Block*>(last));
  __builtin_memcpy(job.words + i * sizeof(Word), &words, (job.count - i) * sizeof(Word));
}

template <class Lane, class Word>
void truncate_to(const Truncate job) {
  using V = Vec<Lane>;
  const V word = V{} + job.correction;
  if (job.exclusive_or) {
    truncate_with<Lane, Word>(job, [&](V pads, V control) { return pads ^ (control & word); });
  } else if (job.negate) {
    truncate_with<Lane, Word>(job, [&](V pads, V control) { return (control & -word) - pads; });
  } else {
    truncate_with<Lane, Word>(job, [&](V pads, V control) { return pads + (control & word); });
  }
}

template <class Lane>
void truncate(const Truncate& job) {
  if (job.word_bytes == 1) return truncate_to<Lane, uint8_t>(job);
  if (job.word_bytes == 2) return truncate_to<Lane, uint16_t>(job);
  job.word_bytes == 4 ? truncate_to<Lane, uint32_t>(job) : truncate_to<Lane, uint64_t>(job);
}

}  // namespace halftree::kernel
