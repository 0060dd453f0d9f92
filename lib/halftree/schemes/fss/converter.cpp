#include "halftree/schemes/fss/converter.hpp"

#include <array>
#include <bit>
#include <numeric>
#include <utility>

#include "halftree/core/base/constant_time.hpp"

namespace halftree::fss {
namespace {

using arith::Group;

constexpr uint64_t kFirstValueTweak = 2;
constexpr std::array<uint8_t, Group::kMaxBytes> kZeroRow{};

// Word i of Convert(pad) + control * correction.
template <class Words>
typename Words::Word corrected(Words words, const uint8_t* pad, uint64_t control,
                               const uint8_t* correction, size_t i) {
  using Word = typename Words::Word;
  using Pad = typename Words::Pad;
  return words.add(words.from_pad(load<Pad>(pad + i * sizeof(Pad))),
                   load<Word>(correction + i * sizeof(Word)) & ct::widen<Word>(control));
}

template <bool kNegate, class Words>
void write_rows(Words words, std::span<const Block> nodes, const uint8_t* pads, size_t pad_stride,
                const uint8_t* correction, size_t row_bytes, uint8_t* out) {
  using Word = typename Words::Word;
  for (const Block& node : nodes) {
    const uint64_t control = ct::mask(node.lsb());
    for (size_t i = 0; i < row_bytes / sizeof(Word); ++i, out += sizeof(Word)) {
      const Word word = corrected(words, pads, control, correction, i);
      store(out, kNegate ? words.negate(word) : word);
    }
    pads += pad_stride;
  }
}

}  // namespace

Converter Converter::for_leaves(const Shape& shape) {
  // A modulus is below 2^64, so 127 bits leave a bias below 2^-63.
  const bool own_pad = shape.layout() == Layout::narrow && shape.group().bits() < 128;
  return {shape.group(), shape.slots(), 0, own_pad};
}

Converter Converter::for_values(const Shape& shape) {
  return {shape.group(), 1, kFirstValueTweak, false};
}

Converter Converter::for_rows(const Group& group, size_t slots) {
  expects(slots * group.pad_bits() <= 8 * kernel::kMaxRowBytes, "a row fits the kernel's");
  return {group, slots, 0, false};
}

size_t Converter::overrun() const {
  return own_pad_ || is_modular() ? 0 : (0 - row_bytes()) % sizeof(Block);
}

// The 127 bits above each control bit. A modulus scales its pad, and so reads it from the top.
Bytes Converter::own_pads(std::span<const Block> nodes) {
  const std::span<Block> pads = pads_.room(nodes.size());
  if (is_modular()) {
    for (size_t i = 0; i < nodes.size(); ++i)
      pads[i] = {nodes[i].low & ~uint64_t{1}, nodes[i].high};
  } else {
    for (size_t i = 0; i < nodes.size(); ++i) {
      pads[i] = {nodes[i].low >> 1 | nodes[i].high << 63, nodes[i].high >> 1};
    }
  }
  return bytes_of(pads);
}

void Converter::rows(const crypto::CcrHash& hash, std::span<const Block> nodes, const Terms& terms,
                     uint8_t* out) {
  Bytes sums = terms.sums;
  if (!own_pad_ && !is_modular()) {
    kernel::FanOut job{.nodes = nodes.data(),
                       .count = nodes.size(),
                       .first_tweak = first_tweak_,
                       .row_bytes = row_bytes(),
                       .correction = terms.correction,
                       .addition = addition_in(group_),
                       .negate = terms.negate,
                       .rows = out};
    if (!sums.empty() && slots_ > 1 && 128 % group_.bits() == 0) {
      const std::span<Block> addends = pads_.room(nodes.size());
      group_.repeat(std::exchange(sums, {}), 128 / group_.bits(), mutable_bytes_of(addends).data());
      job.addends = addends.data();
    }
    kernel::active().fan_out(hash.key(), job);
  } else if (!is_modular() && std::has_single_bit(group_.bytes())) {
    uint64_t correction = 0;
    if (terms.correction != nullptr) std::memcpy(&correction, terms.correction, group_.bytes());
    kernel::active().truncate({.nodes = nodes.data(),
                               .count = nodes.size(),
                               .word_bytes = group_.bytes(),
                               .correction = correction,
                               .exclusive_or = group_.family() != Group::Family::ring,
                               .negate = terms.negate,
                               .words = out});
  } else {
    rows_by_slot(hash, nodes, terms, out);
  }

  if (sums.empty()) return;
  if (slots_ > 1) {
    group_.repeat(sums, slots_, sums_.room(nodes.size() * row_bytes()).data());
    sums = sums_.room(nodes.size() * row_bytes());
  }
  group_.add({out, sums.size()}, sums);
}

MutableBytes Converter::rows(const crypto::CcrHash& hash, std::span<const Block> nodes,
                             const Terms& terms, SecretBytes& out) {
  const size_t size = nodes.size() * row_bytes();
  rows(hash, nodes, terms, out.room(size + overrun()).data());
  return out.room(size);
}

// For what no kernel does: a modulus, and narrow leaves of odd sizes. Each slot has a block of pad.
void Converter::rows_by_slot(const crypto::CcrHash& hash, std::span<const Block> nodes,
                             const Terms& terms, uint8_t* out) {
  const size_t pad_stride = slots_ * sizeof(Block);
  const uint8_t* pads = nullptr;
  if (own_pad_) {
    pads = own_pads(nodes).data();
  } else {
    uint8_t* const hashed = mutable_bytes_of(pads_.room(nodes.size() * slots_)).data();
    kernel::active().fan_out(hash.key(), {.nodes = nodes.data(),
                                          .count = nodes.size(),
                                          .first_tweak = first_tweak_,
                                          .row_bytes = pad_stride,
                                          .rows = hashed});
    pads = hashed;
  }
  const uint8_t* const correction =
      terms.correction != nullptr ? terms.correction : kZeroRow.data();
  group_.visit([&]<class Words>(Words words) {
    const size_t size = row_bytes();
    terms.negate ? write_rows<true>(words, nodes, pads, pad_stride, correction, size, out)
                 : write_rows<false>(words, nodes, pads, pad_stride, correction, size, out);
  });
}

// The most blocks that one slot's pad touches.
size_t Converter::blocks_per_slot() const {
  const size_t size = slot_pad_bytes();
  const size_t latest_start = slots_ == 1 ? 0 : sizeof(Block) - std::gcd(size, sizeof(Block));
  return ceil_div(latest_start + size, sizeof(Block));
}

void Converter::add_slots(const crypto::CcrHash& hash, std::span<const Block> nodes,
                          const Index* points, const uint8_t* const* keys, size_t offset,
                          bool negate, uint8_t* sums) {
  const auto slot_of = [points, last = slots_ - 1](size_t i) {
    return static_cast<size_t>(points[i]) & last;
  };
  const size_t pad_bits = group_.pad_bits();
  const size_t blocks = blocks_per_slot();

  const uint8_t* pads = nullptr;
  if (own_pad_) {
    pads = own_pads(nodes).data();
  } else {
    const std::span<Block> hashed = pads_.room(nodes.size() * blocks);
    const std::span<Block> column = blocks > 1 ? column_.room(nodes.size()) : hashed;
    for (size_t j = 0, first = first_tweak_; j < blocks; ++j) {
      for (size_t i = 0; i < nodes.size(); ++i)
        column[i] = nodes[i] ^ Block { first + slot_of(i) * pad_bits / 128 + j, 0 };
      hash.apply(column);
      for (size_t i = 0; blocks > 1 && i < nodes.size(); ++i) hashed[i * blocks + j] = column[i];
    }
    pads = bytes_of(hashed).data();
  }

  group_.visit([=, bits = size_t{group_.bits()}]<class Words>(Words words) mutable {
    using Word = typename Words::Word;
    const size_t words_per_slot = ceil_div(bits, 8 * sizeof(Word));
    for (size_t i = 0; i < nodes.size(); ++i, pads += blocks * sizeof(Block)) {
      const size_t slot = slot_of(i);
      const uint8_t* const pad = pads + slot * pad_bits / 8 % sizeof(Block);
      const uint8_t* const correction = keys[i] + offset + slot * bits / 8;
      const uint64_t control = ct::mask(nodes[i].lsb());
      for (size_t w = 0; w < words_per_slot; ++w, sums += sizeof(Word)) {
        Word word = corrected(words, pad, control, correction, w);
        if (sizeof(Word) == 1 && bits == 1) word = word >> slot % 8 & 1;
        store(sums, words.add(load<Word>(sums), negate ? words.negate(word) : word));
      }
    }
  });
}

kernel::Addition addition_in(const Group& group) {
  if (group.family() != Group::Family::ring) return kernel::Addition::exclusive_or;
  if (group.bits() == 8) return kernel::Addition::u8;
  if (group.bits() == 16) return kernel::Addition::u16;
  if (group.bits() == 32) return kernel::Addition::u32;
  return group.bits() == 64 ? kernel::Addition::u64 : kernel::Addition::u128;
}

void draw_elements(const Group& group, crypto::Random& random, MutableBytes vector) {
  crypto::Prg stream(random.draw<Block>());
  if (group.family() != Group::Family::modular) return stream.fill(vector);
  for (size_t at = 0; at < vector.size(); at += sizeof(uint64_t)) {
    store(&vector[at], arith::ModularWords{group.size()}.from_pad(stream.draw<Uint128>()));
  }
}

}  // namespace halftree::fss
