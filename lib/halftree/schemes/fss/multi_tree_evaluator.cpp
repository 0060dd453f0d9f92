// Eval and FullEval of the template.
#include "halftree/core/base/bits.hpp"
#include "halftree/schemes/fss/multi_level.hpp"

namespace halftree::fss {
namespace {

constexpr size_t kTileNodes = LevelWalker::kTileNodes;

class TreeEvaluator final : public MultiEvaluator {
 public:
  explicit TreeEvaluator(const MultiShape& given)
      : MultiEvaluator(given),
        group_(given.group()),
        walker_(shape()),
        level_(walker_.level()),
        heights_(given.depth() + 1) {
    for (SecretBytes& signs : signs_)
      signs.resize(kTileNodes * given.sign_bytes() + Children::kSignOverrun);
    for (SecretBytes& heights : heights_)
      heights.resize(given.has_intervals() ? kTileNodes * group_.bytes() : 0);
  }

  void range(const MultiKey& key, Index first, size_t count, MutableBytes shares) override {
    if (count == 0) return;
    std::ranges::fill(heights_[0], 0);
    shares.back() = 0;
    const unsigned slot_bits = shape().single().slot_bits();
    walker_.walk(
        key, shape().depth(), first >> slot_bits, (first + (count - 1)) >> slot_bits,
        [&](const tree::Tile<Block>& parents) {
          if (!shape().has_intervals()) return;
          const MutableBytes heights = level_.values(key);
          group_.add(heights, heights_of(parents.level, parents.offset, parents.nodes.size()));
          group_.duplicate(heights, heights_[parents.level + 1].data());
        },
        [&](const tree::Tile<Block>& leaves) {
          copy_slots(shape(), leaves.first,
                     rows(key, heights_of(leaves.level, leaves.offset, leaves.nodes.size())), first,
                     count, shares);
        });
  }

  void points(const MultiKey& key, std::span<const Index> points, MutableBytes shares) override {
    if (!shares.empty()) shares.back() = 0;
    for (size_t done = 0; done < points.size(); done += kTileNodes) {
      const std::span<const Index> some =
          points.subspan(done, std::min(kTileNodes, points.size() - done));
      const Bytes found = follow(key, some);
      for (size_t i = 0; i < some.size(); ++i) {
        const size_t slot = static_cast<size_t>(some[i]) % shape().single().slots();
        copy_bits(shares.data(), (done + i) * group_.bits(), &found[i * shape().leaf_bytes()],
                  slot * group_.bits(), group_.bits());
      }
    }
  }

 private:
  // The signs and heights of `count` copies of the root.
  void start(const MultiKey& key, size_t count) {
    std::ranges::fill(signs_[0], 0);
    std::ranges::fill(heights_[0], 0);
    for (size_t i = 0; i < count; ++i)
      signs_[0][i * shape().sign_bytes()] = static_cast<uint8_t>(key.party);
  }

  MutableBytes heights_of(unsigned level, size_t offset, size_t count) {
    if (!shape().has_intervals()) return {};
    return MutableBytes(heights_[level]).subspan(offset * group_.bytes(), count * group_.bytes());
  }

  Bytes rows(const MultiKey& key, Bytes heights) {
    const MutableBytes found = level_.leaves(key);
    if (heights.empty()) return found;
    const MutableBytes repeated = repeated_.room(found.size());
    group_.repeat(heights, shape().single().slots(), repeated.data());
    group_.add(found, repeated);
    return found;
  }

  // The row of each point's leaf.
  Bytes follow(const MultiKey& key, std::span<const Index> points) {
    const unsigned bits = shape().single().bits();
    const std::span<Block> seeds = seeds_.room(points.size());
    std::ranges::fill(seeds, load<Block>(key.storage.data()));
    start(key, points.size());
    const MutableBytes heights = heights_of(0, 0, points.size());
    for (unsigned level = 0;; ++level) {
      for (size_t i = 0; i < points.size(); ++i) places_[i] = high_bits(points[i], bits - level);
      level_.enter(key.hash_key, {level, std::span(places_).first(points.size()), seeds,
                                  signs_[level % 2].data()});
      if (level == shape().depth()) return rows(key, heights);
      if (shape().has_intervals()) group_.add(heights, level_.values(key));
      const Children made = level_.expand(key);
      uint8_t* const signs = signs_[1 - level % 2].data();
      for (size_t i = 0; i < points.size(); ++i)
        made.get(i, bit_of(points[i], bits - 1 - level), seeds[i], signs + i * made.sign_bytes);
    }
  }

  arith::Group group_;
  LevelWalker walker_;
  Level& level_;
  std::vector<SecretBytes> heights_;  // Of each level's tile.
  std::array<SecretBytes, 2> signs_;  // Of single points, on even and odd levels.
  std::array<Index, kTileNodes> places_{};
  SecretVector<Block> seeds_;
  SecretBytes repeated_;
};

}  // namespace

std::unique_ptr<MultiEvaluator> tree_evaluator(const MultiShape& shape) {
  return std::make_unique<TreeEvaluator>(shape);
}

}  // namespace halftree::fss
