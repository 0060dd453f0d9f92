#include "halftree/schemes/avc/forest.hpp"

#include <algorithm>
#include <utility>

#include "halftree/blocks/tree/walker.hpp"
#include "halftree/core/base/pipeline.hpp"
#include "halftree/core/crypto/hash_each.hpp"
#include "halftree/core/crypto/level_hash.hpp"

namespace halftree::avc {
namespace {

constexpr uint64_t kLeavesPerJob = 4096;
constexpr size_t kHashesPerLeaf = 3;

}  // namespace

std::vector<Place> siblings_of(const Shape& shape, uint32_t leaf) {
  std::vector<Place> places;
  for (unsigned level = 1; level <= shape.depth(); ++level) {
    const unsigned below = shape.depth() - level;
    const uint32_t sibling = (leaf >> below) ^ 1;
    if (sibling << below < shape.leaves) places.push_back({level, sibling});
  }
  return places;
}

// Computes any stretch of one level of one tree, from the subtrees that are known.
template <class Node>
class Forest::Tiler {
 public:
  explicit Tiler(const Forest& forest) : forest_(forest), shape_(forest.commitment_.shape) {}

  void choose(uint32_t tree) {
    if (std::exchange(tree_, tree) == tree) return;
    auto [c0, c1] = std::bit_cast<std::array<Block, 2>>(
        constants_.write(forest_.commitment_.salt).write(tree).finish());
    c0.low &= ~uint64_t{1};
    c1.low |= 1;
    hash_.rekey(c0, c1);
    known_ = forest_.hidden_.empty() ? std::vector<Place>{{1, 0}, {1, 1}}
                                     : siblings_of(shape_, forest_.hidden_[tree]);
  }

  // The nodes from `first` on. Any that lies under no known one is left zero.
  std::span<const Node> nodes(Place first, uint32_t count) {
    const std::span<Node> found = nodes_.room(count);
    if (!forest_.hidden_.empty()) std::ranges::fill(found, Node{});
    ByteReader roots(forest_.trees_[tree_].last(known_.size() * sizeof(Node)));
    for (const Place& place : known_) {
      const Secret root(roots.read<Node>());
      const unsigned height = first.level - place.level;
      const uint32_t start = place.index << height;
      const uint32_t begin = std::max(start, first.index);
      const uint32_t end = std::min(start + (uint32_t{1} << height), first.index + count);
      if (begin >= end) continue;
      walker_.walk(
          *root, height, begin - start, end - 1 - start, kTileLeaves,
          [&](const tree::Tile<Node>& parents, std::span<Node> children) {
            hash_.expand(parents.nodes, children);
          },
          [&](const tree::Tile<Node>& tile) {
            std::ranges::copy(tile.nodes,
                              &found[start + static_cast<size_t>(tile.first) - first.index]);
          });
    }
    return found;
  }

  // Sets the messages of the leaves from `first` on, unless that span is empty, and likewise their
  // commitments, which are two nodes each.
  void leaves(uint32_t first, uint32_t count, std::span<Node> messages,
              std::span<Node> commitments) {
    const size_t each = commitments.empty() ? 1 : kHashesPerLeaf;
    const std::span<Node> hashes = hashes_.room(count * each);
    hash_.fan_out(nodes({shape_.depth(), first}, count), hashes);
    if (const uint32_t at = forest_.hidden_.empty() ? count : forest_.hidden_[tree_] - first;
        at < count) {
      hashes[at * each] = {};
      copy_bytes(mutable_bytes_of(hashes.subspan(at * each + 1)).data(),
                 forest_.trees_[tree_].first((each - 1) * sizeof(Node)));
    }
    for (size_t i = 0; i < messages.size(); ++i) messages[i] = hashes[i * each];
    for (size_t i = 0; 2 * i < commitments.size(); ++i) {
      commitments[2 * i] = hashes[i * each + 1];
      commitments[2 * i + 1] = hashes[i * each + 2];
    }
  }

 private:
  const Forest& forest_;
  const Shape& shape_;
  uint32_t tree_ = kMaxTrees;
  std::vector<Place> known_;
  crypto::Sha256 constants_{"halftree AVC constants"};
  crypto::LevelHash<Node> hash_;
  tree::Walker<Node> walker_;
  SecretVector<Node> nodes_, hashes_;
};

// One thread's part in a pass. Tiles are numbered through all trees.
template <class Node>
class Forest::Pass final : public Worker {
 public:
  using Hash = crypto::Sha2For<Node>;

  Pass(const Forest& forest, const MessageSink& sink, const OnProgress& progress, Hash* root,
       uint64_t& next_tile)
      : shape_(forest.commitment_.shape),
        tiles_per_tree_(ceil_div(shape_.leaves, kTileLeaves)),
        sink_(sink),
        progress_(progress),
        root_(root),
        next_tile_(next_tile),
        tiler_(forest) {}

  bool claim() override {
    const uint64_t most = kLeavesPerJob / std::min(shape_.leaves, kTileLeaves);
    first_tile_ = next_tile_;
    next_tile_ = end_tile_ = std::min(first_tile_ + most, tiles_per_tree_ * shape_.trees);
    return first_tile_ < end_tile_;
  }

  void work() override {
    const size_t leaves = job_leaves();
    const std::span<Node> messages = messages_.room(sink_ ? leaves : 0);
    const std::span<Node> commitments = commitments_.room(root_ != nullptr ? 2 * leaves : 0);
    tiles_.clear();
    for_each_tile([&](uint32_t tree, uint32_t first, uint32_t count, size_t before) {
      const std::span<Node> own =
          root_ != nullptr ? commitments.subspan(2 * before, 2 * size_t{count}) : commitments;
      tiler_.choose(tree);
      tiler_.leaves(first, count, sink_ ? messages.subspan(before, count) : messages, own);
      if (root_ != nullptr) tiles_.push_back(bytes_of(own));
    });
    digests_.resize(tiles_.size());
    crypto::hash_each<2 * sizeof(Node)>("halftree AVC tile", tiles_, digests_);
  }

  void commit() override {
    size_t tile = 0;
    for_each_tile([&](uint32_t tree, uint32_t first, uint32_t count, size_t before) {
      if (root_ != nullptr) root_->write(tree).write(digests_[tile++]);
      if (sink_) sink_(tree, first, bytes_of(std::span(messages_).subspan(before, count)));
    });
    progress_(job_leaves());
  }

 private:
  // `before` is how many of this job's leaves came earlier.
  template <class Action>
  size_t for_each_tile(Action action) const {
    size_t before = 0;
    for (uint64_t tile = first_tile_; tile < end_tile_; ++tile) {
      const auto first = static_cast<uint32_t>(tile % tiles_per_tree_ * kTileLeaves);
      const uint32_t count = std::min(kTileLeaves, shape_.leaves - first);
      action(static_cast<uint32_t>(tile / tiles_per_tree_), first, count, before);
      before += count;
    }
    return before;
  }

  size_t job_leaves() const {
    return for_each_tile([](auto... /*tile*/) {});
  }

  const Shape& shape_;
  uint64_t tiles_per_tree_;
  const MessageSink& sink_;
  const OnProgress& progress_;
  Hash* root_;
  uint64_t& next_tile_;
  uint64_t first_tile_ = 0;
  uint64_t end_tile_ = 0;
  Tiler<Node> tiler_;
  std::vector<Bytes> tiles_;  // The commitments of each.
  SecretVector<Node> messages_, commitments_;
  std::vector<std::array<uint8_t, 2 * sizeof(Node)>> digests_;
};

Forest::Forest(const State& state) : commitment_(state.commitment) {
  ByteReader roots(state.roots);
  while (trees_.size() < commitment_.shape.trees) {
    trees_.push_back(roots.take(2 * commitment_.shape.message_bytes()));
  }
}

Forest::Forest(const Commitment& commitment, const Opening& opening)
    : commitment_(commitment), hidden_(opening.hidden) {
  require_indices(commitment.shape, hidden_);
  ByteReader proofs(opening.proofs);
  for (const uint32_t hidden : hidden_)
    trees_.push_back(proofs.take(commitment.shape.proof_bytes(hidden)));
  proofs.finish();
}

std::vector<uint8_t> Forest::digest(const MessageSink& sink, const Setting& setting) const {
  const Shape& shape = commitment_.shape;
  return visit_level(shape.level, [&]<class Node>(Node) {
    crypto::Sha2For<Node> root("halftree AVC");
    root.write(shape.leaves).write(shape.trees).write(commitment_.salt);
    uint64_t next_tile = 0;
    run_pipeline(setting.threads, [&] {
      return std::make_unique<Pass<Node>>(*this, sink, setting.progress, &root, next_tile);
    });
    const auto digest = root.finish();
    return std::vector<uint8_t>(digest.begin(), digest.end());
  });
}

void Forest::messages(const MessageSink& sink, unsigned threads) const {
  visit_level(commitment_.shape.level, [&]<class Node>(Node) {
    const Setting setting;
    uint64_t next_tile = 0;
    run_pipeline(threads, [&] {
      return std::make_unique<Pass<Node>>(*this, sink, setting.progress, nullptr, next_tile);
    });
  });
}

std::vector<uint8_t> Forest::prove(std::span<const uint32_t> hidden) const {
  return visit_level(commitment_.shape.level, [&]<class Node>(Node) {
    Tiler<Node> tiler(*this);
    ByteWriter proofs;
    for (uint32_t tree = 0; tree < hidden.size(); ++tree) {
      tiler.choose(tree);
      std::array<Node, 2> commitment{};
      tiler.leaves(hidden[tree], 1, {}, commitment);
      proofs.write(commitment);
      for (const Place& sibling : siblings_of(commitment_.shape, hidden[tree])) {
        proofs.write(tiler.nodes(sibling, 1)[0]);
      }
    }
    return proofs.release();
  });
}

}  // namespace halftree::avc
