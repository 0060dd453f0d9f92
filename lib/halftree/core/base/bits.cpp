#include "halftree/core/base/bits.hpp"

#include <algorithm>

namespace halftree {
namespace {

// Sets each bit of `to` to merge(itself, its bit of `from`): singly at the ends, by bytes between.
template <class Merge>
void merge_bits(uint8_t* to, size_t to_bit, const uint8_t* from, size_t from_bit, size_t count,
                Merge merge) {
  const auto singly = [&](size_t bits) {
    for (count -= bits; bits > 0; --bits, ++to_bit, ++from_bit) {
      const unsigned old = to[to_bit / 8];
      const unsigned merged = merge(old, (from[from_bit / 8] >> from_bit % 8) << to_bit % 8);
      to[to_bit / 8] = static_cast<uint8_t>(old ^ ((old ^ merged) & 1U << to_bit % 8));
    }
  };
  singly(std::min(count, (8 - to_bit % 8) % 8));

  const size_t bytes = count / 8;
  const unsigned shift = from_bit % 8;
  uint8_t* const out = to + to_bit / 8;
  const uint8_t* const in = from + from_bit / 8;
  if (shift == 0) {
    for (size_t i = 0; i < bytes; ++i) out[i] = static_cast<uint8_t>(merge(out[i], in[i]));
  } else {
    for (size_t i = 0; i < bytes; ++i) {
      out[i] = static_cast<uint8_t>(merge(out[i], (in[i] | in[i + 1] << 8) >> shift));
    }
  }
  to_bit += 8 * bytes;
  from_bit += 8 * bytes;
  singly(count % 8);
}

}  // namespace

void copy_bits(uint8_t* to, size_t to_bit, const uint8_t* from, size_t from_bit, size_t count) {
  if ((to_bit | from_bit | count) % 8 == 0) {
    std::copy_n(from + from_bit / 8, count / 8, to + to_bit / 8);
    return;
  }
  merge_bits(to, to_bit, from, from_bit, count, [](unsigned, unsigned fresh) { return fresh; });
}

void xor_bits(uint8_t* to, size_t to_bit, const uint8_t* from, size_t from_bit, size_t count) {
  merge_bits(to, to_bit, from, from_bit, count, [](unsigned a, unsigned b) { return a ^ b; });
}

void pack_bits(Bytes bytes, uint8_t* packed) {
  // The product gathers the lowest bits of eight bytes in its top byte.
  const auto gather = [](uint64_t eight) {
    return static_cast<uint8_t>((eight & 0x0101010101010101) * 0x0102040810204080 >> 56);
  };
  const size_t whole = bytes.size() / 8;
  for (size_t i = 0; i < whole; ++i) packed[i] = gather(load<uint64_t>(&bytes[8 * i]));
  if (const Bytes rest = bytes.subspan(8 * whole); !rest.empty()) {
    uint64_t last = 0;
    std::memcpy(&last, rest.data(), rest.size());
    packed[whole] = gather(last);
  }
}

void unpack_bits(const uint8_t* packed, MutableBytes bytes) {
  for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = packed[i / 8] >> i % 8 & 1;
}

}  // namespace halftree
