#include "halftree/core/base/bits.hpp"

#include "testing/catch.hpp"
#include "testing/random.hpp"

namespace halftree {
namespace {

using namespace testing;

TEST_CASE("Bits are copied and XORed between any two alignments", "[base]") {
  SeededRandom random;
  const size_t count = GENERATE(0, 1, 7, 8, 9, 15, 16, 17, 63, 64, 65, 255, 256, 257, 1000);
  for (size_t to_bit = 0; to_bit <= 17; ++to_bit) {
    for (size_t from_bit = 0; from_bit <= 17; ++from_bit) {
      CAPTURE(count, to_bit, from_bit);
      const Buffer from = random.bytes(ceil_div(from_bit + count, 8));
      const Buffer before = random.bytes(ceil_div(to_bit + count, 8) + 8);
      Buffer copied = before;
      Buffer xored = before;
      copy_bits(copied.data(), to_bit, from.data(), from_bit, count);
      xor_bits(xored.data(), to_bit, from.data(), from_bit, count);

      // Undo each, a bit at a time.
      for (size_t i = 0; i < count; ++i) {
        const uint8_t bit = bit_at(from, from_bit + i);
        if (bit != bit_at(before, to_bit + i)) flip_bit(copied, to_bit + i);
        if (bit == 1) flip_bit(xored, to_bit + i);
      }
      REQUIRE(copied == before);
      REQUIRE(xored == before);
    }
  }
}

TEST_CASE("Bits are packed from the lowest, and padded with zeros", "[base]") {
  SeededRandom random;
  for (size_t count = 0; count <= 130; ++count) {
    CAPTURE(count);
    Buffer bytes = random.bytes(count);
    Buffer low_bits(count);
    Buffer expected(ceil_div(count, 8));
    for (size_t i = 0; i < count; ++i) {
      low_bits[i] = bytes[i] & 1;
      if (low_bits[i] == 1) flip_bit(expected, i);
    }

    Buffer packed = random.bytes(expected.size());
    pack_bits(bytes, packed.data());
    REQUIRE(packed == expected);
    pack_bits(bytes, bytes.data());
    REQUIRE(slice(bytes, 0, expected.size()) == expected);
    unpack_bits(expected.data(), bytes);
    REQUIRE(bytes == low_bits);

    for (size_t i = count; i % 8 != 0; ++i) flip_bit(packed, i);
    clear_padding(packed.data(), count);
    REQUIRE(packed == expected);
  }
}

}  // namespace
}  // namespace halftree
