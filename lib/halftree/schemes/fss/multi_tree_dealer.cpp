// Gen of the template, level by level over the nodes that lie on a path.
//
// For intervals, each of those also gives a value, and a share is the sum of the values above its
// leaf. The function is constant under a child that leaves the paths, so a node's value brings the
// sum to that constant. The paper's Figure 5 would sum the steps below x, and not those up to it.
#include "halftree/schemes/fss/multi_level.hpp"

namespace halftree::fss {
namespace {

// The nodes of one level that lie on a path, in order.
struct Front {
  SecretVector<Index> places;
  SecretVector<size_t> first_points;  // The first of the function's points under each.
  SecretBytes heights;                // For intervals: the sum of the values above each.
  std::array<SecretVector<Block>, 2> seeds;
  std::array<SecretBytes, 2> signs;
};

class TreeDealer {
 public:
  explicit TreeDealer(const Dealing& dealing)
      : dealing_(dealing),
        shape_(dealing.shape),
        group_(shape_.group()),
        alphas_(dealing.function.alphas),
        levels_{Level(shape_), Level(shape_)},
        sums_(group_.bytes()) {
    for (size_t i = 0; i < alphas_.size(); ++i) {
      sums_.extend(group_.bytes());
      group_.add(element(sums_, i + 1), element(sums_, i));
      group_.add(element(sums_, i + 1),
                 Bytes(dealing.function.betas).subspan(i * group_.bytes(), group_.bytes()));
    }
  }

  bool run() {
    front_.places.push_back(0);
    front_.first_points.push_back(0);
    front_.heights.extend(group_.bytes());
    for (const unsigned party : {0, 1}) {
      front_.seeds[party].push_back(dealing_.random.draw<Block>());
      store(dealing_.keys[party].storage.data(), front_.seeds[party][0]);
      front_.signs[party].extend(shape_.sign_bytes() + Children::kSignOverrun)[0] =
          static_cast<uint8_t>(party);
    }
    for (level_ = 0; level_ < shape_.depth(); ++level_) {
      enter();
      if (!descend()) return false;
    }
    enter();
    return deal_leaves();
  }

 private:
  MutableBytes element(SecretBytes& elements, size_t i) const {
    return MutableBytes(elements).subspan(i * group_.bytes(), group_.bytes());
  }

  void enter() {
    for (const unsigned party : {0, 1}) {
      levels_[party].enter(dealing_.keys[0].hash_key, {level_, front_.places, front_.seeds[party],
                                                       front_.signs[party].data()});
    }
  }

  // The bit in which the parties' signs differ, at the kth node of a level.
  size_t sign_of(size_t k) const { return shape_.scheme() == Scheme::big_state ? k : 0; }

  bool descend() {
    const size_t count = front_.places.size();
    const size_t sign_bytes = shape_.sign_bytes();
    const size_t pad_bytes = levels_[0].pad_bytes();
    const std::array pads = {levels_[0].pads(), levels_[1].pads()};
    SecretBytes words(count * shape_.word_bytes());
    SecretBytes targets(count * group_.bytes());
    dealing_.draw({arith::Group::Family::bit, 1}, words);  // For seeds whose children both stay.
    Front next;
    SecretVector<size_t> origins;  // Of each node of `next`: twice its parent, plus its side.

    for (size_t k = 0; k < count; ++k) {
      const auto difference = [&](size_t at) {
        return pads[0][k * pad_bytes + at] ^ pads[1][k * pad_bytes + at];
      };
      uint8_t* const word = &words[k * shape_.word_bytes()];
      for (size_t j = 0; j < 2 * sign_bytes; ++j)
        word[sizeof(Block) + j] = difference(2 * sizeof(Block) + j);

      const std::array bounds = children_of(k);
      for (const size_t side : {0, 1}) {
        if (bounds[side] < bounds[side + 1]) continue;
        for (size_t j = 0; j < sizeof(Block); ++j) word[j] = difference(side * sizeof(Block) + j);
      }
      const MutableBytes height = element(sums_, bounds[1]);
      group_.add(element(targets, k), height);
      group_.subtract(element(targets, k), element(front_.heights, k));
      for (const size_t side : {0, 1}) {
        if (bounds[side] == bounds[side + 1]) continue;
        const size_t bit = sign_of(next.places.size());
        word[sizeof(Block) + side * sign_bytes + bit / 8] ^= 1U << bit % 8;
        next.places.push_back(2 * front_.places[k] + side);
        next.first_points.push_back(bounds[side]);
        next.heights.append(height);
        origins.push_back(2 * k + side);
      }
    }
    if (!write_table({arith::Group::Family::bit, 1}, shape_.table_offset(level_), words))
      return false;
    if (shape_.has_intervals() &&
        !write_corrections(levels_[0].value_pads(), levels_[1].value_pads(),
                           shape_.value_offset(level_), targets)) {
      return false;
    }

    for (const unsigned party : {0, 1}) {
      const Children made = levels_[party].expand(dealing_.keys[party]);
      next.seeds[party].resize(origins.size());
      next.signs[party].resize(origins.size() * sign_bytes + Children::kSignOverrun);
      for (size_t i = 0; i < origins.size(); ++i) {
        made.get(origins[i] / 2, origins[i] % 2, next.seeds[party][i],
                 &next.signs[party][i * sign_bytes]);
      }
    }
    front_ = std::move(next);
    return true;
  }

  // Where node k's points start, where those of its right child do, and where they end.
  std::array<size_t, 3> children_of(size_t k) const {
    const size_t begin = front_.first_points[k];
    const size_t end = k + 1 < front_.places.size() ? front_.first_points[k + 1] : alphas_.size();
    size_t middle = begin;
    while (middle < end && bit_of(alphas_[middle], shape_.single().bits() - 1 - level_) == 0)
      ++middle;
    return {begin, middle, end};
  }

  bool deal_leaves() {
    SecretBytes targets = dealing_.leaves().rows;
    if (shape_.has_intervals()) {
      SecretBytes above(targets.size());
      group_.repeat(front_.heights, shape_.single().slots(), above.data());
      group_.subtract(targets, above);
    }
    return write_corrections(levels_[0].leaf_pads(), levels_[1].leaf_pads(),
                             shape_.table_offset(level_), targets);
  }

  bool write_corrections(Bytes pads0, Bytes pads1, size_t offset, MutableBytes targets) {
    const size_t size = targets.size() / front_.places.size();
    const size_t used_bits =
        group_.bits() *
        (offset == shape_.table_offset(shape_.depth()) ? shape_.single().slots() : 1);
    for (size_t k = 0; k < front_.places.size(); ++k) {
      const size_t bit = sign_of(k);
      const MutableBytes target = targets.subspan(k * size, size);
      make_correction(group_, pads0.subspan(k * size, size), pads1.subspan(k * size, size),
                      front_.signs[0][k * shape_.sign_bytes() + bit / 8] >> bit % 8 & 1, target);
      // Bits that pad a byte must not tell this row from a random one.
      if (used_bits < 8)
        target[0] ^= static_cast<uint8_t>(dealing_.random.draw<uint8_t>() << used_bits);
    }
    return write_table(group_, offset, targets);
  }

  // A table in both keys, in which each node's selection is its row of `rows`.
  bool write_table(const arith::Group& group, size_t offset, MutableBytes rows) {
    const size_t size = rows.size() / front_.places.size();
    const MutableBytes table =
        MutableBytes(dealing_.keys[0].storage).subspan(offset, shape_.rows(level_) * size);
    dealing_.draw(group, table);
    if (shape_.scheme() == Scheme::big_state) {
      copy_bytes(table.data(), rows);
    } else if (shape_.is_dense(level_)) {
      for (size_t k = 0; k < front_.places.size(); ++k) {
        copy_bytes(&table[static_cast<size_t>(front_.places[k]) * size],
                   rows.subspan(k * size, size));
      }
    } else if (!okvs::encode_vartime(group, levels_[0].bands(), rows, table)) {
      return false;
    }
    copy_bytes(&dealing_.keys[1].storage[offset], table);
    return true;
  }

  const Dealing& dealing_;
  const MultiShape& shape_;
  const arith::Group& group_;
  std::span<const Index> alphas_;
  std::array<Level, 2> levels_;
  SecretBytes sums_;  // Element i is the sum of the first i betas.
  unsigned level_ = 0;
  Front front_;
};

}  // namespace

bool deal_tree(const Dealing& dealing) { return TreeDealer(dealing).run(); }

}  // namespace halftree::fss
