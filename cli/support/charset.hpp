// The character sets that text is read in, and their conversion to UTF-8.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "halftree/base/secret.hpp"

namespace halftree::cli {

enum class Charset : uint8_t {
  utf8,
  utf16_little,
  utf16_big,
  windows_1252,
  latin1,
  mixed,  ///< Each line is UTF-8 if it can be, and otherwise Windows-1252.
};

/// Takes the value of --charset. Letter case, hyphens and underscores do not count.
Charset parse_charset(std::string_view name);

/// The bytes of one code unit.
inline size_t unit_bytes(Charset charset) {
  return charset == Charset::utf16_little || charset == Charset::utf16_big ? 2 : 1;
}

/// The code unit that starts at byte `at`.
inline unsigned unit_at(Charset charset, Bytes text, size_t at) {
  if (charset == Charset::utf16_little) return text[at] | text[at + 1] << 8;
  return charset == Charset::utf16_big ? text[at] << 8 | text[at + 1] : text[at];
}

/// In UTF-8.
inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

/// What the byte order mark at the start of a file says, if there is one.
std::optional<Charset> marked_charset(Bytes start);

/// Tells UTF-16 with no mark, by most of its characters having a high byte of zero.
std::optional<Charset> unmarked_utf16(Bytes start);

/// `line` in UTF-8, which lies in `line` or in `scratch`, or nothing if it is broken UTF-16. What
/// is said to be UTF-8 passes unchecked.
std::optional<std::string_view> to_utf8(Charset charset, Bytes line, SecretBytes& scratch);

}  // namespace halftree::cli
