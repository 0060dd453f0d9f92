// Bit strings packed from the lowest bit of byte 0. Bits' values may be secret, but not their
// places.
#pragma once

#include <cstddef>
#include <cstdint>

#include "halftree/core/base/bytes.hpp"

namespace halftree {

/// Copies `count` bits between strings that do not overlap, and leaves all other bits alone.
void copy_bits(uint8_t* to, size_t to_bit, const uint8_t* from, size_t from_bit, size_t count);

/// As copy_bits, but XORs them in.
void xor_bits(uint8_t* to, size_t to_bit, const uint8_t* from, size_t from_bit, size_t count);

/// Packs the lowest bit of each byte, padding with zeros. `packed` may start where `bytes` does.
void pack_bits(Bytes bytes, uint8_t* packed);

/// Gives each of the first `bytes.size()` bits a byte of its own.
void unpack_bits(const uint8_t* packed, MutableBytes bytes);

/// Clears the bits that pad a string of `count` bits to whole bytes.
inline void clear_padding(uint8_t* packed, size_t count) {
  if (count % 8 != 0) packed[count / 8] &= static_cast<uint8_t>((1U << count % 8) - 1);
}

}  // namespace halftree
