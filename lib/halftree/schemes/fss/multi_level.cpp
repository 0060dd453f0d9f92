#include "halftree/schemes/fss/multi_level.hpp"

#include <numeric>
#include <utility>

namespace halftree::fss {

Level::Level(const MultiShape& shape)
    : shape_(shape),
      leaf_converter_(Converter::for_leaves(shape.single())),
      value_converter_(Converter::for_values(shape.single())),
      band_ciphers_(shape.depth() + 1) {}

void Level::enter(const Block& hash_key, const Nodes& nodes) {
  if (std::exchange(hash_key_, hash_key) != hash_key) {
    for (auto& cipher : band_ciphers_) cipher.reset();
  }
  nodes_ = nodes;
  const size_t count = nodes.seeds.size();
  selection_ = {.rows = shape_.rows(nodes.level),
                .bits = nodes.signs,
                .bits_stride = shape_.sign_bytes(),
                .count = count};
  bands_.clear();
  if (shape_.scheme() == Scheme::big_state) {
    hash_ = hashes_.one(hash_key, crypto::numbered(hash_key, nodes.level));
    return;
  }

  const Index level_start = nodes.level < kMaxDomainBits ? Index{1} << nodes.level : 0;
  hash_ = hashes_.each(hash_key, count, [&](size_t i) {
    return crypto::numbered(hash_key, level_start + nodes.places[i]);
  });

  const std::span<uint32_t> starts = starts_.room(count);
  selection_.starts = starts.data();
  if (shape_.is_dense(nodes.level)) {
    for (size_t i = 0; i < count; ++i) starts[i] = static_cast<uint32_t>(nodes.places[i]);
    selection_.rows = 1;
    return;
  }
  auto& cipher = band_ciphers_[nodes.level];
  if (!cipher) cipher = public_cipher(hash_key, nodes.level);
  okvs::bands_of(*cipher, selection_.rows, nodes.places, bands_.room(count));
  const std::span<Block> selected = selected_.room(count);
  for (size_t i = 0; i < count; ++i) {
    starts[i] = bands_[i].start;
    selected[i] = std::bit_cast<Block>(bands_[i].bits) & ct::mask(nodes.signs[i] & 1);
  }
  selection_.rows = okvs::kBandBits;
  selection_.bits = bytes_of(selected).data();
  selection_.bits_stride = sizeof(Block);
}

Bytes Level::pads() {
  const size_t size = nodes_.seeds.size() * pad_bytes();
  kernel::active().fan_out(hash_.key(), {.nodes = nodes_.seeds.data(),
                                         .count = nodes_.seeds.size(),
                                         .row_bytes = pad_bytes(),
                                         .rows = pads_.room(size + MultiKey::kOverrun).data()});
  return Bytes(pads_).first(size);
}

// The tweaks of the children leave the high word alone, so flipping a bit there keeps these apart.
MutableBytes Level::value_pads(bool negate) {
  const std::span<Block> shifted = shifted_.room(nodes_.seeds.size());
  for (size_t i = 0; i < shifted.size(); ++i) shifted[i] = nodes_.seeds[i] ^ Block { 0, 1 };
  return value_converter_.rows(hash_, shifted, {.negate = negate}, values_);
}

MutableBytes Level::leaf_pads(bool negate) {
  return leaf_converter_.rows(hash_, nodes_.seeds, {.negate = negate}, leaves_);
}

Children Level::expand(const MultiKey& key) {
  pads();
  selection_.table = &key.storage[shape_.table_offset(nodes_.level)];
  selection_.stride = selection_.row_bytes = shape_.word_bytes();
  sum_selected({arith::Group::Family::bit, 1}, selection_, words_);
  return {pads_.data(), words_.data(), shape_.sign_bytes()};
}

MutableBytes Level::corrected(const MultiKey& key, size_t offset, MutableBytes pads) {
  selection_.table = &key.storage[offset];
  selection_.stride = selection_.row_bytes = pads.size() / selection_.count;
  const Bytes corrections = sum_selected(shape_.group(), selection_, corrections_);
  key.party == 0 ? shape_.group().add(pads, corrections)
                 : shape_.group().subtract(pads, corrections);
  return pads;
}

MutableBytes Level::values(const MultiKey& key) {
  const MutableBytes elements =
      corrected(key, shape_.value_offset(nodes_.level), value_pads(key.party == 1));
  if (shape_.group().bits() == 1) {
    for (uint8_t& element : elements) element &= 1;
  }
  return elements;
}

MutableBytes Level::leaves(const MultiKey& key) {
  return corrected(key, shape_.table_offset(nodes_.level), leaf_pads(key.party == 1));
}

LevelWalker::LevelWalker(const MultiShape& shape)
    : level_(shape), sign_bytes_(shape.sign_bytes()), signs_(shape.depth() + 1) {
  for (SecretBytes& signs : signs_) signs.resize(kTileNodes * sign_bytes_ + Children::kSignOverrun);
}

void LevelWalker::enter(const MultiKey& key, const tree::Tile<Block>& tile) {
  const std::span<Index> places = std::span(places_).first(tile.nodes.size());
  std::iota(places.begin(), places.end(), tile.first);
  level_.enter(key.hash_key,
               {tile.level, places, tile.nodes, &signs_[tile.level][tile.offset * sign_bytes_]});
}

void LevelWalker::expand(const MultiKey& key, const tree::Tile<Block>& parents,
                         std::span<Block> children) {
  enter(key, parents);
  const Children made = level_.expand(key);
  uint8_t* signs = signs_[parents.level + 1].data();
  for (size_t i = 0; i < children.size() / 2; ++i, signs += 2 * made.sign_bytes) {
    made.get(i, 0, children[2 * i], signs);
    made.get(i, 1, children[2 * i + 1], signs + made.sign_bytes);
  }
}

}  // namespace halftree::fss
