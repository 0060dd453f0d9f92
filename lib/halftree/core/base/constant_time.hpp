// Choices that depend on secrets are made with masks: words of all ones or all zeros.
#pragma once

#include <cstdint>

#include "halftree/core/base/block.hpp"

namespace halftree::ct {

/// Hides a value from the optimiser, which could otherwise turn a mask back into a branch.
template <class Word>
Word opaque(Word value) {
  asm("" : "+r"(value));
  return value;
}

/// All ones if `bit` is 1, all zeros if it is 0.
inline uint64_t mask(uint64_t bit) { return opaque(0 - bit); }

/// All ones if a and b, both below 2^63, are equal.
inline uint64_t equal(uint64_t a, uint64_t b) { return mask(((a ^ b) - 1) >> 63); }

/// A mask as a word of any width.
template <class Word>
Word widen(uint64_t mask) {
  return static_cast<Word>(Uint128{mask} << 64 | mask);
}

/// `chosen` under a mask of ones, else `other`.
template <class T>
T select(uint64_t mask, T chosen, T other) {
  return other ^ ((chosen ^ other) & mask);
}

}  // namespace halftree::ct
