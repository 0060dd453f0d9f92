#include "halftree/schemes/dkg/keys.hpp"

#include <deque>

#include "halftree/schemes/dkg/level_sums.hpp"
#include "halftree/schemes/dkg/round.hpp"
#include "halftree/schemes/fss/evaluator.hpp"

namespace halftree::dkg {
namespace {

using arith::Group;
using fss::Converter;
using fss::Shape;

// Gives three totals: the hashes that make the nodes' children, the pads of their values or of the
// leaves' slots, and the number of control bits that are set. Those that are not needed are empty.
class TreeSummer final : public Summer {
 public:
  TreeSummer(const Batch& batch, unsigned level)
      : keys_{batch.parameters, batch.keys},
        shape_(batch.parameters.shape),
        level_(level),
        children_(Converter::for_rows(blocks_, shape_.is_narrow_step(level) ? 2 : 1)),
        pads_(level == shape_.depth() ? Converter::for_leaves(shape_)
                                      : Converter::for_values(shape_)) {}

  void add(size_t key, Index first, Index last, std::span<const MutableBytes> sums) override {
    const uint8_t* const bytes = keys_[key];
    hash_ = hashes_.of(keys_.parameters, bytes);
    walker_.walk(
        load<Block>(bytes), level_, first, last, kTileNodes,
        [&](const tree::Tile<Block>& parents, std::span<Block> children) {
          fss::expand_nodes(shape_, hash_, bytes, parents, children);
        },
        [&](const tree::Tile<Block>& tile) {
          if (!sums[0].empty()) add_up(blocks_, rows(children_, tile), sums[0]);
          if (!sums[1].empty()) add_up(shape_.group(), rows(pads_, tile), sums[1]);
          if (sums[2].empty()) return;
          uint64_t set = 0;
          for (const Block& node : tile.nodes) set += node.lsb();
          sums[2][0] += static_cast<uint8_t>(set);
        });
  }

 private:
  static constexpr size_t kTileNodes = 256;

  MutableBytes rows(Converter& converter, const tree::Tile<Block>& tile) {
    return converter.rows(hash_, tile.nodes, {}, rows_);
  }

  const Group blocks_{Group::Family::bit_string, 128};
  fss::Keys keys_;
  const Shape& shape_;
  unsigned level_;
  fss::KeyHashes hashes_{shape_};
  crypto::CcrHash hash_;  // Of the key in hand.
  Converter children_;
  Converter pads_;
  tree::Walker<Block> walker_;
  SecretBytes rows_;
};

// The correction of a level's values, or of the leaves: (t_0 - t_1) * (pad_1 - pad_0 + target).
struct Correction {
  size_t offset;
  Rows rows;   // The second factor, and in the end the product.
  Rows signs;  // Whether the first is -1.
};

class Generation {
 public:
  // All that does not depend on the inputs: Figure 11, to step 1-1, and Figure 10, step 2.
  Generation(channel::Session& session, unsigned party, const Setting& setting, const Shape& shape,
             size_t count)
      : party_(party),
        setting_(setting),
        shape_(shape),
        group_(shape.group()),
        count_(count),
        supply_(session, party, setting.base_ot),
        round_(session),
        batch_{{shape, party}, SecretBytes(count * shape.key_bytes())} {
    const size_t corrections = shape.is_comparison() ? shape.depth() + 1 : 1;
    supply_.stock(count * (shape.bits() + (group_.is_binary() ? 0 : corrections)));
    crypto::Prg salts(toss(session, "salts"));
    put(shape.salt_offset(), roots_.random(salts));
    roots_ = roots_.random(session.random());
    for (size_t i = 0; i < count; ++i) roots_.flip(i, 0, roots_.bit(i) ^ party);
    put(0, roots_);
  }

  Batch run(std::span<const Index> alphas, const Rows& betas) && {
    enter_inputs(alphas, betas);
    for (unsigned level = 0; level < shape_.depth(); ++level) {
      const Rows hashes = add_up_level(level);
      // Figure 10, step 3: the hashes, plus the offset unless the path turns right.
      Rows words = shape_.is_narrow_step(level) ? narrow_words(hashes, Rows::bit_of_each(alphas, 0))
                                                : hashes + roots_ + turned_;
      round_.open(words);
      multiply_offsets(level + 1);
      finish_round();
      put(Shape::word_offset(level), words);
    }
    add_up_level(shape_.depth());
    while (slots_.length() < shape_.slots()) finish_round();
    add_targets();
    write_corrections();
    return std::move(batch_);
  }

 private:
  uint8_t* key(size_t i) { return &batch_.keys[i * shape_.key_bytes()]; }

  void put(size_t offset, const Rows& rows) {
    for (size_t i = 0; i < count_; ++i) copy_bytes(key(i) + offset, rows[i]);
  }

  // Figure 11, step 1-2, with the products of Figure 13, step 3, which need nothing else.
  void enter_inputs(std::span<const Index> alphas, const Rows& betas) {
    for (unsigned bit = shape_.bits(); bit-- > 0;)
      round_.open(path_.emplace_back(supply_.take(count_), Rows::bit_of_each(alphas, bit)).flips);
    for (unsigned level = 0; shape_.is_comparison() && level < shape_.depth(); ++level)
      round_.multiply(path_[level], turns_.emplace_back(betas.copy()));
    multiply_offsets(0);
    slots_ = betas.copy();
    finish_round();
  }

  // For the words of `level`, in the next round.
  void multiply_offsets(unsigned level) {
    if (level < shape_.depth() && !shape_.is_narrow_step(level))
      round_.multiply(path_[level], turned_ = roots_.copy());
  }

  // A wide leaf needs beta in alpha's slot. Each round takes one step towards that in passing.
  void finish_round() {
    if (slots_.length() == shape_.slots()) return round_.finish();
    Rows products = slots_.copy();
    round_.multiply(path_[shape_.bits() - std::bit_width(slots_.length())], products);
    round_.finish();
    slots_ = doubled(slots_, products);
  }

  // Returns the sums of the hashes, and starts the level's correction if it has one.
  Rows add_up_level(unsigned level) {
    const bool is_last = level == shape_.depth();
    const size_t corrected = is_last || shape_.is_comparison() ? count_ : 0;
    Rows hashes = Rows::bits(shape_.is_narrow_step(level) ? 256 : 128, is_last ? 0 : count_);
    Rows pads(group_, is_last ? shape_.slots() : 1, corrected);
    Rows controls({Group::Family::ring, 8}, 1, group_.is_binary() ? 0 : corrected);
    sum_level(setting_, count_, level, {&hashes, &pads, &controls},
              [&] { return std::make_unique<TreeSummer>(batch_, level); });
    if (is_last || shape_.is_comparison()) {
      if (party_ == 0) pads = Rows(group_, pads.length(), count_) - pads;
      corrections_.push_back({is_last ? shape_.leaf_offset() : shape_.value_offset(level),
                              std::move(pads), signs_of(controls, party_)});
    }
    return hashes;
  }

  // Figure 10, step 4. HCW is from the side that the path leaves. LCW^0 takes the place of its lsb,
  // and LCW^1 follows it.
  Rows narrow_words(const Rows& hashes, const Rows& turns) {
    const Rows left = hashes.columns(0, 128);
    const Rows right = hashes.columns(128, 128);
    Rows high = left + right;
    round_.multiply(path_.back(), high);
    finish_round();
    high += right;
    for (size_t i = 0; i < count_; ++i)
      high.flip(i, 0, high.bit(i) ^ left.bit(i) ^ turns.bit(i) ^ party_);
    return high.beside(right.columns(0, 1) + turns);
  }

  // The targets are the dealer's. Figure 13, step 5, has alpha_n * beta for the leaves, where it
  // needs the negative.
  void add_targets() {
    Rows& leaves = corrections_.back().rows;
    if (!shape_.is_comparison()) return void(leaves += slots_);

    for (size_t level = 0; level < turns_.size(); ++level) {
      corrections_[level].rows += turns_[level];
      if (level > 0) corrections_[level].rows -= turns_[level - 1];
    }
    // A slot is below alpha's if one of those after it holds beta.
    const auto shifted = [&](const Rows& rows, size_t by) {
      return rows.columns(by, rows.length() - by).beside(Rows(group_, by, count_));
    };
    Rows below = shifted(slots_, 1);
    for (size_t by = 1; by < shape_.slots(); by *= 2) below += shifted(below, by);
    leaves += below;
    if (turns_.empty()) return;
    Rows last_turn = turns_.back().copy();
    while (last_turn.length() < shape_.slots()) last_turn = last_turn.beside(last_turn);
    leaves -= last_turn;
  }

  // Step 5 of Figures 10 and 13. The factor t_0 - t_1 is 1 - 2 * sign.
  void write_corrections() {
    if (!group_.is_binary()) {
      std::deque<Selector> signs;
      std::deque<Rows> doubles;
      for (const Correction& correction : corrections_) {
        round_.open(signs.emplace_back(supply_.take(count_), correction.signs).flips);
        round_.multiply(signs.back(), doubles.emplace_back(correction.rows + correction.rows));
      }
      round_.finish();
      for (size_t i = 0; i < doubles.size(); ++i) corrections_[i].rows -= doubles[i];
    }
    for (Correction& correction : corrections_) round_.open(correction.rows);
    round_.finish();
    for (const Correction& correction : corrections_) put(correction.offset, correction.rows);
  }

  unsigned party_;
  const Setting& setting_;
  const Shape& shape_;
  const Group& group_;
  size_t count_;
  Supply supply_;
  Round round_;
  Batch batch_;

  Rows roots_ = Rows::bits(128, count_);  // They are also shares of the offsets, whose lsb is 1.
  Rows turned_ = Rows::bits(128, 0);      // The offsets where the next level's path turns right.
  std::deque<Selector> path_;             // Alpha's bits, from the top.
  std::deque<Rows> turns_;                // For a DCF: beta times each bit of the tree's path.
  Rows slots_{group_, 1, 0};
  std::vector<Correction> corrections_;
};

}  // namespace

void require_feasible(const Shape& shape, uint64_t keys) {
  if (shape.bits() > kMaxBits) {
    throw BadInput(
        "without a dealer, each party expands every key's whole domain, so the limit is ", kMaxBits,
        " bits; use a smaller domain, or a dealer");
  }
  const auto require = [&](uint64_t most, const char* reason) {
    if (keys <= most) return;
    throw BadInput("without a dealer, ", reason, ", so such a run takes at most ", most,
                   " points; split the input");
  };
  require(uint64_t{1} << (kMaxWorkBits - shape.bits()), "each party expands every key's domain");
  require(
      std::min(kMaxKeys, kMaxMemoryBytes / (8 * shape.key_bytes() + size_t{200} * shape.bits())),
      "all keys are in memory at once");
}

Batch generate_keys(channel::Session& session, unsigned party, const Setting& setting,
                    const Shape& shape, std::span<const Index> alphas, Bytes betas) {
  require_feasible(shape, alphas.size());
  fss::require_points(shape, alphas, betas);
  Generation generation(session, party, setting, shape, alphas.size());
  setting.progress(0);
  return std::move(generation).run(alphas, Rows::of(shape.group(), betas));
}

}  // namespace halftree::dkg
