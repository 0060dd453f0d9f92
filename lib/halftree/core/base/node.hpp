// Seeds, tree nodes and MACs at each security level: a Block at 128 bits, and a WideBlock above.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>

#include "halftree/core/base/block.hpp"
#include "halftree/core/base/error.hpp"

namespace halftree {

/// Read as a little-endian integer, like a Block, whose operations it has.
template <size_t kWords>
struct WideBlock {
  std::array<uint64_t, kWords> words{};

  constexpr uint64_t lsb() const { return words[0] & 1; }

  constexpr WideBlock operator&(uint64_t mask) const {
    WideBlock masked = *this;
    for (uint64_t& word : masked.words) word &= mask;
    return masked;
  }

  constexpr WideBlock& operator^=(const WideBlock& other) {
    for (size_t i = 0; i < kWords; ++i) words[i] ^= other.words[i];
    return *this;
  }

  constexpr WideBlock operator^(WideBlock other) const { return other ^= *this; }

  /// Not constant time.
  constexpr bool operator==(const WideBlock&) const = default;
};

using Block192 = WideBlock<3>;
using Block256 = WideBlock<4>;

template <class Node>
concept WideNode = std::same_as<Node, Block192> || std::same_as<Node, Block256>;

template <class Node>
concept AnyNode = std::same_as<Node, Block> || WideNode<Node>;

template <AnyNode Node>
inline constexpr unsigned kLevelOf = 8 * sizeof(Node);

/// The node whose low word is `low`, and whose others are zero.
template <AnyNode Node>
constexpr Node small_node(uint64_t low) {
  return Node{low};
}

constexpr bool is_level(unsigned level) { return level == 128 || level == 192 || level == 256; }

/// Calls `action` with a zero of the level's node type.
template <class Action>
decltype(auto) visit_level(unsigned level, Action&& action) {
  expects(is_level(level), "a level is 128, 192 or 256");
  if (level == 128) return action(Block{});
  return level == 192 ? action(Block192{}) : action(Block256{});
}

}  // namespace halftree
