#include "halftree/schemes/dkg/paths.hpp"

#include "halftree/schemes/dkg/circuit.hpp"

namespace halftree::dkg {
namespace {

// The circuit follows one point down the tree, with a lane for each point of each key.
class Tracer {
 public:
  Tracer(Circuit& circuit, const fss::MultiShape& shape, std::span<const Index> alphas)
      : circuit_(circuit),
        shape_(shape),
        alphas_(alphas),
        points_(shape.points()),
        keys_(alphas.size() / points_),
        row_(ones(1)),
        together_(ones(points_)) {}

  Paths run() {
    Paths paths{{}, Rows::bits(1, 0)};
    Rows used = circuit_.negation(Rows::bits(1, keys_));
    for (unsigned level = 0; level < shape_.depth(); ++level) {
      std::vector<Rows> children = descend(level);
      const Rows rows_used = (children[0] + children[1]).sums(shape_.rows(level));
      paths.levels.push_back({std::move(used), std::move(children)});
      used = Rows::bits(1, keys_ * shape_.rows(level + 1));
      for (size_t i = 0, rows = shape_.rows(level + 1); i < used.count(); ++i)
        used.flip(i, 0, rows_used.bit(i / rows, i % rows));
    }
    paths.levels.push_back({std::move(used), {}});
    paths.members = Rows::bits(1, alphas_.size() * row_.count());
    for_each_bit(row_, [&](size_t row, size_t point, uint8_t bit) {
      paths.members.flip(row * points_ + point, 0, bit);
    });
    return paths;
  }

 private:
  Rows zeros(size_t wires) const { return Rows::bits(alphas_.size(), wires); }
  Rows ones(size_t wires) const { return circuit_.negation(zeros(wires)); }

  static Rows spread(const Rows& wire, size_t copies) {
    return wire.gather(copies, [](size_t) { return 0; });
  }

  // Calls action(row, point, bit), where `wires` has one for each row of a key, and the rows of all
  // keys are numbered together.
  template <class Action>
  void for_each_bit(const Rows& wires, Action action) const {
    for (size_t key = 0; key < keys_; ++key) {
      for (size_t row = 0; row < wires.count(); ++row) {
        for (size_t point = 0; point < points_; ++point)
          action(key * wires.count() + row, point, wires.bit(row, key * points_ + point));
      }
    }
  }

  std::vector<Rows> descend(unsigned level) {
    const unsigned bit = shape_.single().bits() - 1 - level;
    Rows turn = zeros(1);
    Rows parted = zeros(points_);
    for (size_t lane = 0; lane < alphas_.size(); ++lane) {
      turn.flip(0, lane, bit_of(alphas_[lane], bit));
      const Index* const others = &alphas_[lane - lane % points_];
      for (size_t k = 0; k < points_; ++k)
        parted.flip(k, lane, bit_of(alphas_[lane] ^ others[k], bit));
    }
    together_ = circuit_.conjunction(together_, circuit_.negation(std::move(parted)));
    Rows first = first_of(together_);

    // The first point under a child speaks for it.
    Rows leads = zeros(1);
    for (size_t lane = 0; lane < alphas_.size(); ++lane)
      leads.flip(0, lane, first.bit(lane % points_, lane));
    const Rows led = circuit_.conjunction(row_, spread(leads, row_.count()));
    const Rows right = circuit_.conjunction(led, spread(turn, row_.count()));
    std::vector<Rows> children;
    children.push_back(signs_for(led + right, level, 0));
    children.push_back(signs_for(right, level, 1));

    row_ = shape_.is_dense(level + 1) ? place_after(turn) : std::move(first);
    return children;
  }

  // In each lane, the first of `wires` that is set, alone. The prefixes are Sklansky's.
  Rows first_of(const Rows& wires) {
    Rows none = circuit_.negation(wires.copy());  // In the end: none up to here is set.
    for (size_t span = 1; span < none.count(); span *= 2) {
      std::vector<size_t> upper;
      for (size_t k = 0; k < none.count(); ++k) {
        if ((k & span) != 0) upper.push_back(k);
      }
      const Rows joined = circuit_.conjunction(
          none.gather(upper.size(), [&](size_t i) { return upper[i]; }),
          none.gather(upper.size(), [&](size_t i) { return upper[i] / span * span - 1; }));
      for (size_t i = 0; i < upper.size(); ++i) copy_bytes(none[upper[i]].data(), joined[i]);
    }
    Rows before = ones(none.count());
    for (size_t k = 1; k < none.count(); ++k) copy_bytes(before[k].data(), none[k - 1]);
    return before + none;
  }

  Rows place_after(const Rows& turn) {
    const Rows right = circuit_.conjunction(row_, spread(turn, row_.count()));
    const Rows left = row_ + right;
    Rows place = zeros(2 * row_.count());
    for (size_t k = 0; k < place.count(); ++k)
      copy_bytes(place[k].data(), (k % 2 == 0 ? left : right)[k / 2]);
    return place;
  }

  // `led` says, for each row of `level`, whether this point speaks for its child on `side`.
  Rows signs_for(const Rows& led, unsigned level, size_t side) const {
    Rows signs = Rows::bits(8 * shape_.sign_bytes(), keys_ * led.count());
    for_each_bit(led,
                 [&, is_dense = shape_.is_dense(level + 1)](size_t row, size_t point, uint8_t bit) {
                   signs.flip(row, is_dense ? 2 * (row % led.count()) + side : point, bit);
                 });
    return signs;
  }

  Circuit& circuit_;
  const fss::MultiShape& shape_;
  std::span<const Index> alphas_;
  size_t points_;
  size_t keys_;
  Rows row_;       // Wire k: this point's node owns row k.
  Rows together_;  // Wire k: point k is under that node too.
};

}  // namespace

Paths trace_paths(channel::Session& session, unsigned party, const Setting& setting,
                  const fss::MultiShape& shape, std::span<const Index> alphas) {
  Paths paths{{}, Rows::bits(1, 0)};
  Circuit::run(session, party, setting,
               [&](Circuit& circuit) { paths = Tracer(circuit, shape, alphas).run(); });
  return paths;
}

}  // namespace halftree::dkg
