#include "halftree/schemes/fss/dealer.hpp"

#include <algorithm>

#include "halftree/core/base/constant_time.hpp"

namespace halftree::fss {
namespace {

constexpr size_t kTileKeys = 32;

}  // namespace

Dealer::Dealer(const Shape& shape)
    : shape_(shape), leaves_(Converter::for_leaves(shape)), values_(Converter::for_values(shape)) {
  expects(shape.is_salted(), "new keys have salts");
}

void Dealer::generate(std::span<const Index> alphas, Bytes betas, crypto::Random& random,
                      MutableBytes keys0, MutableBytes keys1) {
  const size_t key_bytes = shape_.key_bytes();
  const size_t beta_bytes = shape_.group().bytes();
  expects(keys0.size() == alphas.size() * key_bytes && keys1.size() == keys0.size(),
          "there is room for two keys for each alpha");
  require_points(shape_, alphas, betas);

  const std::span<Block> drawn = drawn_.room(3 * alphas.size());
  random.fill(mutable_bytes_of(drawn));
  const std::span<const Block> roots = drawn.first(2 * alphas.size());
  const std::span<const Block> salts = drawn.last(alphas.size());
  const MutableBytes spare_bits = spare_bits_.room(alphas.size());
  if (shape_.layout() == Layout::narrow) random.fill(spare_bits);

  for (size_t first = 0; first < alphas.size(); first += kTileKeys) {
    const size_t count = std::min(kTileKeys, alphas.size() - first);
    const Tile tile{alphas.subspan(first, count),
                    betas.subspan(first * beta_bytes, count * beta_bytes),
                    nodes_.room(count),
                    offsets_.room(count),
                    {&keys0[first * key_bytes], &keys1[first * key_bytes]},
                    hashes_.each(count, [&](size_t i) { return salts[first + i]; })};
    const std::span<const Block> pairs = roots.subspan(2 * first, 2 * count);
    for (size_t i = 0; i < count; ++i) {  // Figure 8, lines 2 and 3.
      tile.nodes[i] = pairs[2 * i];
      tile.offsets[i] = pairs[2 * i] ^ pairs[2 * i + 1];
      tile.offsets[i].low |= 1;
      store(tile.keys[0] + i * key_bytes, tile.nodes[i]);
      store(tile.keys[1] + i * key_bytes, tile.nodes[i] ^ tile.offsets[i]);
      put(tile, i, shape_.salt_offset(), bytes_in(salts[first + i]));
    }
    deal(tile, spare_bits.subspan(first, count));
  }
}

void Dealer::put(const Tile& tile, size_t i, size_t offset, Bytes bytes) const {
  for (uint8_t* const keys : tile.keys) copy_bytes(keys + i * shape_.key_bytes() + offset, bytes);
}

void Dealer::deal(const Tile& tile, Bytes spare_bits) {
  const kernel::Kernels& kernels = kernel::active();
  for (unsigned level = 0; level < shape_.depth(); level += shape_.run_from(level)) {
    if (shape_.is_comparison()) deal_values(tile, level);
    if (shape_.is_narrow_step(level)) {
      deal_narrow_step(tile, spare_bits);
    } else {
      const size_t offset = Shape::word_offset(level);
      kernels.deal(tile.hash.key(), {.nodes = tile.nodes.data(),
                                     .deltas = tile.offsets.data(),
                                     .paths = tile.alphas.data(),
                                     .count = tile.nodes.size(),
                                     .bit = shape_.bits() - 1 - level,
                                     .levels = shape_.run_from(level),
                                     .words = {tile.keys[0] + offset, tile.keys[1] + offset},
                                     .word_stride = shape_.key_bytes(),
                                     .scratch = scratch_.room(tile.nodes.size()).data()});
    }
  }
  deal_leaves(tile);
}

// Figure 8, lines 8 to 14. LCW^1 shares its byte with seven spare bits, so no bit is constant.
void Dealer::deal_narrow_step(const Tile& tile, Bytes spare_bits) {
  const size_t count = tile.nodes.size();
  const std::span<Block> others = scratch_.room(5 * count).last(count);
  const std::span<Block> hashes = scratch_.room(2 * count);  // Party 0's children, and party 1's.
  const std::span<Block> other_hashes = scratch_.room(4 * count).last(2 * count);
  for (size_t i = 0; i < count; ++i) others[i] = tile.nodes[i] ^ tile.offsets[i];
  tile.hash.fan_out(tile.nodes, hashes);
  tile.hash.fan_out(others, other_hashes);

  const size_t offset = Shape::word_offset(shape_.depth() - 1);
  for (size_t i = 0; i < tile.nodes.size(); ++i) {
    const uint64_t alpha_n = bit_of(tile.alphas[i], 0);
    const uint64_t right = ct::mask(alpha_n);
    const Block left_gap = hashes[2 * i] ^ other_hashes[2 * i];
    const Block right_gap = hashes[2 * i + 1] ^ other_hashes[2 * i + 1];

    Block hcw = ct::select(right, left_gap, right_gap);
    hcw.low &= ~uint64_t{1};
    const Block lcw0{left_gap.lsb() ^ alpha_n ^ 1, 0};
    const Block lcw1{right_gap.lsb() ^ alpha_n, 0};
    put(tile, i, offset, bytes_in(hcw ^ lcw0));
    put(tile, i, offset + sizeof(Block),
        bytes_in(static_cast<uint8_t>((spare_bits[i] & 0xfe) | lcw1.low)));

    const Block correction = hcw ^ ct::select(right, lcw1, lcw0);
    tile.nodes[i] = ct::select(right, hashes[2 * i + 1], hashes[2 * i]) ^
                    (correction & ct::mask(tile.nodes[i].lsb()));
    tile.offsets[i] = ct::select(right, right_gap, left_gap) ^ correction;
  }
}

// Figure 9, line 6. The values along alpha's path add up to beta times the bit that it takes next,
// which is the function's value for the points that leave the path there.
void Dealer::deal_values(const Tile& tile, unsigned level) {
  const unsigned bit = shape_.bits() - 1 - level;
  const std::span<int8_t> factors = factors_.room(tile.alphas.size());
  for (size_t i = 0; i < factors.size(); ++i) {
    factors[i] = static_cast<int8_t>(bit_of(tile.alphas[i], bit) - bit_of(tile.alphas[i], bit + 1));
  }
  write_corrections(tile, values_, signed_betas(tile, factors), shape_.value_offset(level));
}

// A DPF's leaf has beta in alpha's slot. A DCF's values have added alpha_m * beta already, for the
// last bit alpha_m of the path, so slot s has ([s < alpha's slot] - alpha_m) * beta. With one slot,
// these are Figure 8, line 15, and Figure 9, line 2.
void Dealer::deal_leaves(const Tile& tile) {
  const auto last_turn = [&](size_t i) {
    return shape_.is_comparison() ? bit_of(tile.alphas[i], shape_.slot_bits()) : 0;
  };
  const std::span<int8_t> factors = factors_.room(tile.alphas.size());
  for (size_t i = 0; i < factors.size(); ++i)
    factors[i] = static_cast<int8_t>(1 - 2 * last_turn(i));

  const size_t row_bytes = leaves_.row_bytes();
  const MutableBytes targets = targets_.room(factors.size() * row_bytes);
  shape_.group().repeat(signed_betas(tile, factors), shape_.slots(), targets.data());

  const std::span<uint16_t> bounds = bounds_.room(2 * factors.size());
  const uint64_t width = shape_.group().bits();
  for (size_t i = 0; i < factors.size(); ++i) {
    uint64_t begin = static_cast<uint64_t>(tile.alphas[i]) & (shape_.slots() - 1);
    uint64_t end = begin + 1;
    if (shape_.is_comparison()) {
      const uint64_t turned_right = ct::mask(last_turn(i));
      end = ct::select<uint64_t>(turned_right, shape_.slots(), begin);
      begin &= turned_right;
    }
    bounds[2 * i] = static_cast<uint16_t>(begin * width);
    bounds[2 * i + 1] = static_cast<uint16_t>(end * width);
  }
  kernel::active().keep_bits(targets.data(), row_bytes, factors.size(), bounds.data());
  write_corrections(tile, leaves_, targets, shape_.leaf_offset());
}

// Each beta times its factor and t_0 - t_1, which is 1 or -1.
MutableBytes Dealer::signed_betas(const Tile& tile, std::span<int8_t> factors) {
  for (size_t i = 0; i < factors.size(); ++i) {
    factors[i] = static_cast<int8_t>(factors[i] * (2 * static_cast<int>(tile.nodes[i].lsb()) - 1));
  }
  const MutableBytes betas = betas_.room(tile.betas.size());
  copy_bytes(betas.data(), tile.betas);
  shape_.group().scale(betas, factors);
  return betas;
}

// The figures' correction is (t_0 - t_1) * (pad_1 - pad_0 + target). The sign is in `targets`
// already, and for the rest it is enough to subtract the pad of whichever node has its bit set.
void Dealer::write_corrections(const Tile& tile, Converter& converter, MutableBytes targets,
                               size_t offset) {
  const size_t count = tile.nodes.size();
  const std::span<Block> nodes = scratch_.room(2 * count);
  for (size_t i = 0; i < count; ++i) {
    nodes[i] = tile.nodes[i] ^ (tile.offsets[i] & ct::mask(tile.nodes[i].lsb()));
    nodes[count + i] = nodes[i] ^ tile.offsets[i];
  }
  shape_.group().add(targets, converter.rows(tile.hash, nodes.first(count), {}, pads_));
  shape_.group().subtract(targets, converter.rows(tile.hash, nodes.last(count), {}, pads_));

  const size_t row_bytes = converter.row_bytes();
  for (size_t i = 0; i < count; ++i)
    put(tile, i, offset, targets.subspan(i * row_bytes, row_bytes));
}

}  // namespace halftree::fss
