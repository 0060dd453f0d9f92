#include "halftree/io/file/armor.hpp"

#include <algorithm>
#include <array>

#include "halftree/core/base/declassify.hpp"

namespace halftree::file {
namespace {

// Sixteen characters at a time. A comparison of vectors gives masks, never a branch.
using Chars = uint8_t __attribute__((vector_size(16)));
using SignedChars = int8_t __attribute__((vector_size(16)));
using Quads = uint32_t __attribute__((vector_size(16)));

constexpr size_t kChars = sizeof(Chars);
constexpr size_t kBytes = kChars / 4 * 3;

Chars from(Chars chars, int8_t low) {
  return reinterpret_cast<Chars>(reinterpret_cast<SignedChars>(chars) >= low);
}

Chars between(Chars chars, int8_t low, int8_t high) {
  return from(chars, low) & ~from(chars, static_cast<int8_t>(high + 1));
}

constexpr uint8_t wrapped(int value) { return static_cast<uint8_t>(value); }

// Reads kBytes + 1 bytes, of which the last is ignored.
Chars encode(const uint8_t* bytes) {
  const Quads in = {load<uint32_t>(bytes), load<uint32_t>(bytes + 3), load<uint32_t>(bytes + 6),
                    load<uint32_t>(bytes + 9)};
  const auto sextets = reinterpret_cast<Chars>((in >> 2 & 0x3f) | (in << 12 & 0x3000) |
                                               (in >> 4 & 0x0f00) | (in << 10 & 0x3c0000) |
                                               (in >> 6 & 0x030000) | (in << 8 & 0x3f000000));
  return sextets + 'A' + (from(sextets, 26) & wrapped('a' - 'Z' - 1)) +
         (from(sextets, 52) & wrapped('0' - 'z' - 1)) +
         (from(sextets, 62) & wrapped('-' - '9' - 1)) +
         (from(sextets, 63) & wrapped('_' - '-' - 1));
}

// Writes kBytes + 1 bytes, of which the last is scratch. Returns the mask of valid characters.
Chars decode(Chars chars, uint8_t* bytes) {
  const Chars upper = between(chars, 'A', 'Z');
  const Chars lower = between(chars, 'a', 'z');
  const Chars digit = between(chars, '0', '9');
  const auto dash = reinterpret_cast<Chars>(chars == '-');
  const auto underscore = reinterpret_cast<Chars>(chars == '_');
  const auto in =
      reinterpret_cast<Quads>(chars + ((upper & wrapped(0 - 'A')) | (lower & wrapped(26 - 'a')) |
                                       (digit & wrapped(52 - '0')) | (dash & wrapped(62 - '-')) |
                                       (underscore & wrapped(63 - '_'))));
  const Quads out = (in << 2 & 0xfc) | (in >> 12 & 0x03) | (in << 4 & 0xf000) |
                    (in >> 10 & 0x0f00) | (in << 6 & 0xc00000) | (in >> 8 & 0x3f0000);
  for (size_t i = 0; i < 4; ++i) store<uint32_t>(bytes + 3 * i, out[i]);
  return upper | lower | digit | dash | underscore;
}

}  // namespace

Bytes Armor::wrap(Bytes container) {
  const size_t size = kArmorPrefix.size() + ceil_div(4 * container.size(), 3);
  const MutableBytes word = buffer_.room(size + kChars);
  copy_bytes(word.data(), bytes_of(kArmorPrefix));
  uint8_t* out = &word[kArmorPrefix.size()];
  for (; container.size() > kBytes; container = container.subspan(kBytes), out += kChars) {
    store(out, encode(container.data()));
  }
  std::array<uint8_t, kBytes + 1> last{};
  copy_bytes(last.data(), container);
  store(out, encode(last.data()));
  return word.first(size);
}

Bytes Armor::unwrap(std::string_view word) {
  if (!word.starts_with(kArmorPrefix)) {
    throw BadInput("it is not a halftree key; one in text starts with '", kArmorPrefix, "'");
  }
  Bytes text = bytes_of(word.substr(kArmorPrefix.size()));
  const bool whole = text.size() % 4 != 1;
  const size_t size = text.size() * 3 / 4;
  const MutableBytes container = buffer_.room(size + kChars);

  Chars valid = ~Chars{};
  uint8_t* out = container.data();
  for (; text.size() >= kChars; text = text.subspan(kChars), out += kBytes) {
    valid &= decode(load<Chars>(text.data()), out);
  }
  Chars last = Chars{} + 'A';
  std::memcpy(&last, text.data(), text.size());
  valid &= decode(last, out);

  ct::declassify(bytes_in(valid));
  if (std::bit_cast<std::array<uint64_t, 2>>(~valid) != std::array<uint64_t, 2>{}) {
    throw BadInput("the key is damaged (a character does not belong); get another copy");
  }
  if (!whole || ct::declassified(container[size] != 0)) {
    throw BadInput("the key is cut short, or its last character is damaged; get a whole copy");
  }
  return container.first(size);
}

}  // namespace halftree::file
