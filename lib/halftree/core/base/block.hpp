// The two 128-bit types: Block for seeds and tree nodes, Index for points of a domain.
#pragma once

#include <cstdint>

namespace halftree {

__extension__ using Uint128 = unsigned __int128;

/// Sixteen bytes, read as a little-endian integer. Its lsb is bit 0 of byte 0.
struct alignas(16) Block {
  uint64_t low = 0;
  uint64_t high = 0;

  constexpr uint64_t lsb() const { return low & 1; }

  /// This block under a mask of all ones or all zeros.
  constexpr Block operator&(uint64_t mask) const { return {low & mask, high & mask}; }
  constexpr Block operator^(Block other) const { return {low ^ other.low, high ^ other.high}; }
  constexpr Block& operator^=(Block other) { return *this = *this ^ other; }

  /// Not constant time.
  constexpr bool operator==(const Block&) const = default;
};

/// A point of a domain, or a node's place in its level. A path reads it from its top bit.
using Index = Uint128;

inline constexpr unsigned kMaxDomainBits = 128;

/// index >> shift, for shifts up to and including 128.
constexpr Index high_bits(Index index, unsigned shift) { return shift < 128 ? index >> shift : 0; }

/// Bit `position` of `index`; zero from 128 up.
constexpr uint64_t bit_of(Index index, unsigned position) {
  return static_cast<uint64_t>(high_bits(index, position)) & 1;
}

/// 2^bits - 1, for 1 to 128 bits.
constexpr Index last_index(unsigned bits) { return ~Index{0} >> (kMaxDomainBits - bits); }

/// Whether the `count` points from `first` all lie in a domain of `bits` bits.
constexpr bool within_domain(Index first, uint64_t count, unsigned bits) {
  return count == 0 || (first <= last_index(bits) && count - 1 <= last_index(bits) - first);
}

}  // namespace halftree
