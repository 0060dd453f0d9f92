#include "halftree/io/items/unicode.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <span>

#include "halftree/core/base/error.hpp"
#include "halftree/io/items/utf8.hpp"

namespace halftree::items {
namespace {

bool is_space(char32_t code) {
  if (code < 0x80) return code == ' ' || (code >= '\t' && code <= '\r');
  constexpr std::u32string_view kOthers =
      U"\x85\xa0\x1680\x2028\x2029\x202f\x205f\x2060\x3000\xfeff";
  return (code >= 0x2000 && code <= 0x200b) || kOthers.find(code) != std::u32string_view::npos;
}

// The length of the space that starts `text`, or 0. `text` is not empty.
size_t space_bytes(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  const Character first = lead < 0x80 ? Character{lead, 1} : first_character(text);
  return is_space(first.code) ? first.bytes : 0;
}

bool is_digit(int32_t code) { return utf8proc_category(code) == UTF8PROC_CATEGORY_ND; }

// Unicode promises that digits come in runs from 0 to 9. Some runs touch.
int32_t ascii_digit(int32_t code) {
  int32_t zero = code;
  while (is_digit(zero - 1)) --zero;
  return '0' + (code - zero) % 10;
}

int combining_class(int32_t code) { return utf8proc_get_property(code)->combining_class; }

// Replaces each code point with what utf8proc maps it to under `option`.
void expand(CodePoints& codes, utf8proc_option_t option) {
  CodePoints expanded;
  expanded.reserve(2 * codes.size());
  for (const int32_t code : codes) {
    std::array<int32_t, 8> parts{};
    const auto count = utf8proc_decompose_char(code, parts.data(), parts.size(), option, nullptr);
    expects(count >= 0 && count <= std::ssize(parts), "a character maps to at most eight");
    for (const int32_t part : std::span(parts).first(count)) expanded.push_back(part);
  }
  codes = std::move(expanded);
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  while (!text.empty()) {
    const size_t bytes = space_bytes(text);
    if (bytes == 0) break;
    text.remove_prefix(bytes);
  }
  while (!text.empty()) {
    size_t last = text.size() - 1;
    while (last > 0 && (text[last] & 0xc0) == 0x80) --last;
    if (last + space_bytes(text.substr(last)) != text.size()) break;
    text = text.substr(0, last);
  }
  return text;
}

CodePoints code_points_of(std::string_view text) {
  CodePoints codes;
  codes.reserve(text.size());
  while (!text.empty()) {
    const Character character = first_character(text);
    expects(character.bytes > 0, "text is checked to be UTF-8 first");
    codes.push_back(static_cast<int32_t>(character.code));
    text.remove_prefix(character.bytes);
  }
  return codes;
}

void append_code_points(const CodePoints& codes, std::string& text) {
  for (const int32_t code : codes) append_utf8(static_cast<char32_t>(code), text);
}

// utf8proc_decompose would sort a run of marks in quadratic time.
void decompose(CodePoints& codes) {
  expand(codes, UTF8PROC_DECOMPOSE);
  for (auto at = codes.begin(); at != codes.end();) {
    const auto marks = std::find_if(at, codes.end(), combining_class);
    at = std::find_if_not(marks, codes.end(), combining_class);
    if (at - marks > 1) std::ranges::stable_sort(marks, at, {}, combining_class);
  }
}

// utf8proc 2.8 drops a U+11A7 that follows a Hangul syllable. Nothing composes across that
// character, so the text is composed in pieces that start at it.
void compose(CodePoints& codes) {
  constexpr int32_t kHangulTrailBase = 0x11a7;
  constexpr auto kOptions = static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | UTF8PROC_STABLE);
  auto kept = codes.begin();
  for (auto piece = codes.begin(); piece != codes.end();) {
    const auto end = std::find(piece + 1, codes.end(), kHangulTrailBase);
    const auto count = utf8proc_normalize_utf32(&*piece, end - piece, kOptions);
    for (const int32_t code : std::span(piece, count)) *kept++ = code;
    piece = end;
  }
  codes.erase(kept, codes.end());
}

void fold_case(CodePoints& codes) { expand(codes, UTF8PROC_CASEFOLD); }

void lower_case(CodePoints& codes) {
  for (int32_t& code : codes) code = utf8proc_tolower(code);
}

void simplify(CodePoints& codes) {
  std::erase_if(codes, [](int32_t code) {
    const utf8proc_property_t& property = *utf8proc_get_property(code);
    return property.ignorable || (property.category == UTF8PROC_CATEGORY_CC && !is_space(code));
  });
  for (int32_t& code : codes) {
    const auto type = utf8proc_get_property(code)->decomp_type;
    if (type == UTF8PROC_DECOMP_TYPE_WIDE || type == UTF8PROC_DECOMP_TYPE_NARROW) {
      CodePoints parts{code};
      expand(parts, static_cast<utf8proc_option_t>(UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT));
      if (parts.size() == 1) code = parts[0];
    }
    if (is_space(code)) code = ' ';
    if (utf8proc_category(code) == UTF8PROC_CATEGORY_PD || code == U'\u2212') code = '-';
    if (code == U'\u2019') code = '\'';
    if (is_digit(code)) code = ascii_digit(code);
  }
}

void keep_digits(CodePoints& codes) {
  std::erase_if(codes, [](int32_t code) { return !is_digit(code); });
  for (int32_t& code : codes) code = ascii_digit(code);
}

}  // namespace halftree::items
