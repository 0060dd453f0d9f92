// The LPN sets: regular noise, and a random matrix with kColumnWeight entries in each column.
// scripts/lpn_estimator.py reads the table below, and the tests hold every line of it to its level.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace halftree::lpn {

inline constexpr size_t kColumnWeight = 10;

/// The most instances that share one matrix.
inline constexpr size_t kMaxInstances = 4;

inline constexpr unsigned kMaxSecretBits = 18;

enum class Fields : uint8_t { any, large };  ///< `large` is 2^61 - 1 and up.

struct Set {
  unsigned secret_bits;  ///< The secret has 2^secret_bits elements.
  unsigned trees;        ///< The weight of the noise.
  unsigned depth;        ///< Each noisy place is one of 2^depth.
  Fields fields;
  unsigned level = 128;

  constexpr size_t secret_size() const { return size_t{1} << secret_bits; }
  constexpr size_t samples() const { return size_t{trees} << depth; }
  bool operator==(const Set&) const = default;
};

/// For level 128, from the smallest. With twice the trees, the last two would clear it by under a
/// bit over GF(2).
inline constexpr std::array<Set, 5> kSets = {{
    {11, 800, 4, Fields::large},
    {12, 1000, 5, Fields::large},
    {14, 1600, 7, Fields::large},
    {16, 1400, 9, Fields::any},
    {17, 1400, 10, Fields::any},
}};

/// For COT at levels 192 and 256, with one instance. Sets for 192 alone would have as many trees
/// for each output.
inline constexpr std::array<Set, 2> kWideSets = {{
    {15, 2400, 7, Fields::any, 256},
    {18, 2800, 10, Fields::any, 256},
}};

/// A cheat can test a guess at the noise by watching for an abort, and so takes c bits off a set by
/// connecting 2^c times. This level allows for 2^40.
inline constexpr unsigned kGuardedLevel = 168;

/// For VOLE whose noise guards a long-term key, with one instance. The first two keep the base VOLE
/// small, and the last has half the secret of level 128's, which a server holds for each client.
inline constexpr std::array<Set, 5> kGuardedSets = {{
    {10, 500, 3, Fields::large, 168},
    {11, 500, 4, Fields::large, 168},
    {12, 1600, 4, Fields::large, 168},
    {14, 1400, 6, Fields::large, 168},
    {16, 1400, 8, Fields::large, 168},
}};

constexpr std::span<const Set> sets_for(unsigned level) {
  if (level == kGuardedLevel) return kGuardedSets;
  return level == 128 ? std::span<const Set>(kSets) : kWideSets;
}

}  // namespace halftree::lpn
