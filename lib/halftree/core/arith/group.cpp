#include "halftree/core/arith/group.hpp"

#include <array>
#include <bit>

#include "halftree/core/base/bits.hpp"
#include "halftree/core/base/number.hpp"

namespace halftree::arith {
namespace {

constexpr const char* kGroups =
    "use bit, u8, u16, u32, u64, u128, xorN (N a multiple of 8, up to 4096) or mod:M "
    "(2 <= M < 2^64)";

bool exists(Group::Family family, uint64_t size) {
  switch (family) {
    case Group::Family::bit:
      return size == 1;
    case Group::Family::ring:
      return size >= 8 && size <= 128 && std::has_single_bit(size);
    case Group::Family::bit_string:
      return size >= 8 && size <= Group::kMaxBits && size % 8 == 0;
    case Group::Family::modular:
      return size >= 2;
  }
  return false;
}

std::string_view prefix_of(Group::Family family) {
  if (family == Group::Family::ring) return "u";
  return family == Group::Family::bit_string ? "xor" : "mod:";
}

template <bool kSubtract, class Words>
void accumulate(Words words, MutableBytes sums, Bytes terms) {
  using Word = typename Words::Word;
  expects(sums.size() == terms.size(), "vectors that are added have one length");
  for (size_t at = 0; at < sums.size(); at += sizeof(Word)) {
    const auto term = load<Word>(&terms[at]);
    store(&sums[at], words.add(load<Word>(&sums[at]), kSubtract ? words.negate(term) : term));
  }
}

// Writes each item `copies` times. Either number may be a constant, which unrolls its loop.
template <class Size, class Copies>
void repeat_items(Bytes items, Size size, Copies copies, uint8_t* out) {
  for (const uint8_t* item = items.data(); item != items.data() + items.size(); item += size) {
    std::array<uint8_t, Group::kMaxBytes> held;  // NOLINT(*-member-init): `out` cannot alias it.
    std::memcpy(held.data(), item, size);
    for (size_t i = 0; i < copies; ++i, out += size) std::memcpy(out, held.data(), size);
  }
}

template <size_t kValue>
using Constant = std::integral_constant<size_t, kValue>;

template <class Copies>
void repeat_elements(Bytes elements, size_t size, Copies copies, uint8_t* out) {
  if (size == 1) return repeat_items(elements, Constant<1>{}, copies, out);
  if (size == 2) return repeat_items(elements, Constant<2>{}, copies, out);
  if (size == 4) return repeat_items(elements, Constant<4>{}, copies, out);
  if (size == 8) return repeat_items(elements, Constant<8>{}, copies, out);
  if (size == 16) return repeat_items(elements, Constant<16>{}, copies, out);
  repeat_items(elements, size, copies, out);
}

}  // namespace

Group::Group(Family family, uint64_t size) : family_(family), size_(size) {
  if (!exists(family, size)) throw BadInput("there is no such group; ", kGroups);
}

Group Group::parse(std::string_view name) {
  if (name == "bit") return {Family::bit, 1};
  for (const Family family : {Family::ring, Family::bit_string, Family::modular}) {
    const std::string_view prefix = prefix_of(family);
    uint64_t size = 0;
    if (name.starts_with(prefix) &&
        parse_word_vartime(name.substr(prefix.size()), size) == Parsed::ok &&
        exists(family, size)) {
      return {family, size};
    }
  }
  throw BadInput("there is no group '", name, "'; ", kGroups);
}

std::string Group::name() const {
  return family_ == Family::bit ? "bit" : concat(prefix_of(family_), size_);
}

bool Group::contains(Bytes elements) const {
  uint64_t outside = 0;
  if (family_ == Family::bit) {
    for (const uint8_t element : elements) outside |= element >> 1;
  } else if (family_ == Family::modular) {
    for (size_t at = 0; at < elements.size(); at += 8) {
      outside |= ct::mask(load<uint64_t>(&elements[at]) >= size_ ? 1 : 0);
    }
  }
  return outside == 0;
}

void Group::add(MutableBytes sums, Bytes terms) const {
  visit([=](auto words) { accumulate<false>(words, sums, terms); });
}

void Group::subtract(MutableBytes sums, Bytes terms) const {
  visit([=](auto words) { accumulate<true>(words, sums, terms); });
}

void Group::add(MutableBytes sums, size_t first_sum, Bytes terms, size_t first_term,
                size_t count) const {
  expects(vector_bytes(first_sum + count) <= sums.size() &&
              vector_bytes(first_term + count) <= terms.size(),
          "Group::add stays inside its vectors");
  if (family_ == Family::bit) {
    xor_bits(sums.data(), first_sum, terms.data(), first_term, count);
  } else {
    add(sums.subspan(first_sum * bytes(), count * bytes()),
        terms.subspan(first_term * bytes(), count * bytes()));
  }
}

void Group::fold(MutableBytes vector, size_t first, size_t rows, size_t length) const {
  while (rows > 1) {
    const size_t moved = rows / 2;
    rows -= moved;
    add(vector, first, vector, first + rows * length, moved * length);
  }
}

void Group::scale(MutableBytes elements, std::span<const int8_t> factors) const {
  expects(elements.size() == factors.size() * bytes(), "Group::scale takes a factor per element");
  visit([elements, factors, size = bytes()]<class Words>(Words words) {
    using Word = typename Words::Word;
    uint8_t* at = elements.data();
    for (const int8_t factor : factors) {
      const auto nonzero = ct::widen<Word>(ct::mask(factor & 1));
      const auto negative = ct::widen<Word>(ct::mask(factor >> 1 & 1));
      for (const uint8_t* const end = at + size; at != end; at += sizeof(Word)) {
        const Word word = load<Word>(at) & nonzero;
        store<Word>(at, word ^ ((word ^ words.negate(word)) & negative));
      }
    }
  });
}

void Group::repeat(Bytes elements, size_t copies, uint8_t* vectors) const {
  if (copies == 1) return copy_bytes(vectors, elements);
  if (family_ != Family::bit) return repeat_elements(elements, bytes(), copies, vectors);
  const size_t length = vector_bytes(copies);
  for (size_t i = 0; i < elements.size(); ++i) {
    std::memset(vectors + i * length, static_cast<uint8_t>(ct::mask(elements[i] & 1)), length);
  }
}

void Group::duplicate(Bytes elements, uint8_t* pairs) const {
  repeat_elements(elements, bytes(), Constant<2>{}, pairs);
}

}  // namespace halftree::arith
