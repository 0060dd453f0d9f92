// The one tree walker. It knows the shape of a binary tree, and nothing of how nodes are made.
//
// It goes depth first over tiles: runs of neighbouring nodes that are long enough to keep the AES
// unit full, and short enough to stay in cache. Memory is one tile per level. With a tile as large
// as the last level, it goes breadth first, and each call sees a whole level.
#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "halftree/core/base/block.hpp"
#include "halftree/core/base/secret.hpp"

namespace halftree::tree {

template <class Node>
struct Tile {
  unsigned level;  ///< The root is level 0.
  Index first;     ///< The place of nodes[0] in its level.
  size_t offset;   ///< The place of nodes[0] among the children that `expand` wrote with it.
  std::span<const Node> nodes;
};

/// `Node` is any plain type, so a security level with wider nodes is another instance.
template <Plain Node>
class Walker {
 public:
  /// Visits leaves `first` to `last`, inclusive, of the tree of `depth` levels under `root`.
  ///
  /// `expand(parents, children)` fills the span `children` with two nodes for each of the tile
  /// `parents`. `sink(leaves)` gets the leaves in order, at most `tile_size` (2 or more) at a time.
  template <class Expand, class Sink>
  void walk(const Node& root, unsigned depth, Index first, Index last, size_t tile_size,
            Expand&& expand, Sink&& sink) {
    if (levels_.size() < depth) levels_.resize(depth);
    descend({depth, first, last, tile_size / 2}, {0, 0, 0, {&root, 1}}, expand, sink);
  }

 private:
  struct Bounds {
    unsigned depth;
    Index first;
    Index last;
    size_t max_parents;
  };

  // Only a tile that must be split costs a call: the rest of each tile is followed in the loop.
  template <class Expand, class Sink>
  void descend(const Bounds& bounds, Tile<Node> tile, Expand& expand, Sink& sink) {
    while (tile.level < bounds.depth) {
      if (const size_t most = bounds.max_parents; tile.nodes.size() > most) {
        descend(bounds, {tile.level, tile.first, tile.offset, tile.nodes.first(most)}, expand,
                sink);
        tile = {tile.level, tile.first + most, tile.offset + most, tile.nodes.subspan(most)};
        continue;
      }
      const std::span<Node> children = levels_[tile.level].room(2 * tile.nodes.size());
      expand(std::as_const(tile), children);

      // Only the outermost two children can lie outside the leaves that are wanted.
      const unsigned below = bounds.depth - tile.level - 1;
      const Index leftmost = 2 * tile.first;
      const size_t last = children.size() - 1;
      const size_t begin = leftmost < bounds.first >> below ? 1 : 0;
      const size_t end = leftmost + last > bounds.last >> below ? last : last + 1;
      tile = {tile.level + 1, leftmost + begin, begin, children.subspan(begin, end - begin)};
    }
    sink(std::as_const(tile));
  }

  std::vector<SecretVector<Node>> levels_;
};

}  // namespace halftree::tree
