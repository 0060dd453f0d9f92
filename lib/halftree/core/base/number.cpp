#include "halftree/core/base/number.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "halftree/core/base/secret.hpp"

namespace halftree {
namespace {

constexpr uint64_t kEachByte = 0x0101010101010101;
constexpr uint64_t kZeros = '0' * kEachByte;
constexpr uint64_t kTenToThe8 = 100'000'000;
constexpr uint64_t kTenToThe16 = kTenToThe8 * kTenToThe8;

// number = number * factor + addend. Returns false on overflow.
bool multiply_add(MutableBytes number, uint64_t factor, uint64_t addend) {
  Uint128 carry = addend;
  size_t i = 0;
  for (; i + 8 <= number.size(); i += 8, carry >>= 64) {
    carry += Uint128{load<uint64_t>(&number[i])} * factor;
    store(&number[i], static_cast<uint64_t>(carry));
  }
  for (; i < number.size(); ++i, carry >>= 8) {
    carry += Uint128{number[i]} * factor;
    number[i] = static_cast<uint8_t>(carry);
  }
  return carry == 0;
}

Parsed parse_decimal(Bytes digits, MutableBytes number) {
  bool fits = true;
  for (; digits.size() >= 8; digits = digits.subspan(8)) {
    uint64_t eight = load<uint64_t>(digits.data()) ^ kZeros;
    if (((eight | (eight + 6 * kEachByte)) & 0xf0 * kEachByte) != 0) return Parsed::malformed;
    eight = (eight * 10 + (eight >> 8)) & 0x00ff00ff00ff00ff;
    eight = (eight * 100 + (eight >> 16)) & 0x0000ffff0000ffff;
    eight = (eight * 10000 + (eight >> 32)) & 0xffffffff;
    fits = fits && multiply_add(number, kTenToThe8, eight);
  }
  uint64_t factor = 1;
  uint64_t rest = 0;
  for (const uint8_t digit : digits) {
    if (digit < '0' || digit > '9') return Parsed::malformed;
    factor *= 10;
    rest = rest * 10 + (digit - '0');
  }
  return fits && multiply_add(number, factor, rest) ? Parsed::ok : Parsed::too_large;
}

Parsed parse_hex(Bytes digits, MutableBytes number) {
  unsigned malformed = 0;
  unsigned excess = 0;
  for (size_t place = 0; place < digits.size(); ++place) {
    const unsigned digit = digits[digits.size() - 1 - place];
    malformed |= unsigned{digit - '0' > 9} & unsigned{(digit | 0x20) - 'a' > 5};
    const unsigned value = (digit & 15) + 9 * (digit >> 6);
    if (place / 2 < number.size()) {
      number[place / 2] |= static_cast<uint8_t>(value << place % 2 * 4);
    } else {
      excess |= value;
    }
  }
  if (malformed != 0) return Parsed::malformed;
  return excess == 0 ? Parsed::ok : Parsed::too_large;
}

// The eight digits of a number below 10^8, one to a byte, by halving all fields at once.
uint64_t spread_digits(uint64_t number) {
  const uint64_t fours = number / 10000 | number % 10000 << 32;
  const uint64_t hundreds = fours * 10486 >> 20 & 0x0000007f0000007f;
  const uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
  const uint64_t tens = twos * 103 >> 10 & 0x000f000f000f000f;
  return tens | (twos - 10 * tens) << 8;
}

uint8_t* write_eight(uint64_t number, uint8_t* out) {
  store(out, spread_digits(number) | kZeros);
  return out + 8;
}

uint8_t* write_sixteen(uint64_t number, uint8_t* out) {
  return write_eight(number % kTenToThe8, write_eight(number / kTenToThe8, out));
}

// As write_eight, without leading zeros.
uint8_t* write_leading(uint64_t number, uint8_t* out) {
  const uint64_t digits = spread_digits(number);
  const int zeros = std::countr_zero(digits | uint64_t{1} << 56) / 8;
  store(out, (digits | kZeros) >> 8 * zeros);
  return out + 8 - zeros;
}

uint8_t* write_word(uint64_t number, uint8_t* out) {
  if (number < kTenToThe8) return write_leading(number, out);
  if (number < kTenToThe16) {
    return write_eight(number % kTenToThe8, write_leading(number / kTenToThe8, out));
  }
  return write_sixteen(number % kTenToThe16, write_leading(number / kTenToThe16, out));
}

// The hex digits of four bytes, the highest first.
uint64_t hex_digits(uint32_t number) {
  uint64_t nibbles = (number | uint64_t{number} << 16) & 0x0000ffff0000ffff;
  nibbles = (nibbles | nibbles << 8) & 0x00ff00ff00ff00ff;
  nibbles = (nibbles | nibbles << 4) & 0x0f * kEachByte;
  const uint64_t letters = (nibbles + 6 * kEachByte) >> 4 & kEachByte;
  return __builtin_bswap64(nibbles + kZeros + letters * ('a' - '0' - 10));
}

}  // namespace

Parsed parse_number_vartime(std::string_view text, MutableBytes number) {
  std::ranges::fill(number, 0);
  const bool hex = text.starts_with("0x") || text.starts_with("0X");
  const Bytes digits = bytes_of(text.substr(hex ? 2 : 0));
  if (digits.empty()) return Parsed::malformed;
  return hex ? parse_hex(digits, number) : parse_decimal(digits, number);
}

uint8_t* write_decimal_vartime(Uint128 number, uint8_t* out) {
  if (number >> 64 == 0) return write_word(static_cast<uint64_t>(number), out);
  const Uint128 high = number / kTenToThe16;
  return write_sixteen(static_cast<uint64_t>(number - high * kTenToThe16),
                       write_decimal_vartime(high, out));
}

uint8_t* write_decimal_vartime(Bytes number, uint8_t* out) {
  Secret<std::array<uint64_t, 64>> limbs;
  Secret<std::array<uint64_t, 80>> groups;  // Of sixteen digits, the lowest first.
  expects(number.size() <= sizeof *limbs, "a number has at most 512 bytes");
  copy_bytes(mutable_bytes_of(std::span(*limbs)).data(), number);
  size_t count = 0;
  for (size_t size = ceil_div(number.size(), 8); size > 0;) {
    Uint128 rest = 0;
    for (size_t i = size; i-- > 0; rest -= Uint128{(*limbs)[i]} * kTenToThe16) {
      rest = rest << 64 | (*limbs)[i];
      (*limbs)[i] = static_cast<uint64_t>(rest / kTenToThe16);
    }
    (*groups)[count++] = static_cast<uint64_t>(rest);
    while (size > 0 && (*limbs)[size - 1] == 0) --size;
  }
  out = write_word(count == 0 ? 0 : (*groups)[--count], out);
  while (count > 0) out = write_sixteen((*groups)[--count], out);
  return out;
}

uint8_t* write_hex(Bytes number, uint8_t* out) {
  size_t left = number.size();
  for (; left >= 4; left -= 4, out += 8) store(out, hex_digits(load<uint32_t>(&number[left - 4])));
  for (; left > 0; --left, out += 2) {
    store(out, static_cast<uint16_t>(hex_digits(number[left - 1]) >> 48));
  }
  return out;
}

std::string to_decimal(Uint128 number) {
  std::array<uint8_t, kDecimalRoom> text{};
  return {text.data(), write_decimal_vartime(number, text.data())};
}

std::string to_hex(Bytes bytes) {
  const std::vector<uint8_t> reversed(bytes.rbegin(), bytes.rend());
  std::string text(2 * bytes.size(), '0');
  write_hex(reversed, mutable_bytes_of(std::span(text)).data());
  return text;
}

}  // namespace halftree
