#include "support/charset.hpp"

#include <array>
#include <cctype>
#include <string>
#include <utility>

#include "halftree/items/utf8.hpp"

namespace halftree::cli {
namespace {

constexpr auto kNames = std::to_array<std::pair<std::string_view, Charset>>({
    {"utf8", Charset::utf8},
    {"utf16le", Charset::utf16_little},
    {"utf16be", Charset::utf16_big},
    {"windows1252", Charset::windows_1252},
    {"cp1252", Charset::windows_1252},
    {"latin1", Charset::latin1},
    {"iso88591", Charset::latin1},
    {"mixed", Charset::mixed},
});

// Bytes 0x80 to 0x9f, where Windows-1252 departs from Latin-1. The five that it leaves undefined
// stay controls, as they do in Windows and in browsers.
constexpr std::u32string_view kWindows1252 = U"€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";
static_assert(kWindows1252.size() == 0x20);

void convert_bytes(Charset charset, Bytes line, SecretBytes& text) {
  for (const uint8_t byte : line) {
    const bool departs = charset != Charset::latin1 && byte >= 0x80 && byte < 0xa0;
    items::append_utf8(departs ? kWindows1252[byte - 0x80] : char32_t{byte}, text);
  }
}

bool convert_utf16(Charset charset, Bytes line, SecretBytes& text) {
  if (line.size() % 2 != 0) return false;
  for (size_t at = 0; at < line.size(); at += 2) {
    char32_t code = unit_at(charset, line, at);
    if (code >> 10 == 0xd800 >> 10 && at + 2 < line.size() &&
        unit_at(charset, line, at + 2) >> 10 == 0xdc00 >> 10) {
      at += 2;
      code = 0x10000 + ((code & 0x3ff) << 10 | (unit_at(charset, line, at) & 0x3ff));
    } else if (code >> 11 == 0xd800 >> 11) {
      return false;
    }
    items::append_utf8(code, text);
  }
  return true;
}

}  // namespace

Charset parse_charset(std::string_view name) {
  std::string bare;
  for (const uint8_t c : bytes_of(name)) {
    if (c != '-' && c != '_') bare += static_cast<char>(std::tolower(c));
  }
  for (const auto& [known, charset] : kNames) {
    if (bare == known) return charset;
  }
  throw BadInput("--charset cannot be '", name, "'; use one of: utf-8, utf-16le, utf-16be, ",
                 "windows-1252, latin-1, mixed; or convert the file with iconv");
}

std::optional<Charset> marked_charset(Bytes start) {
  if (text_of(start).starts_with(kByteOrderMark)) return Charset::utf8;
  if (text_of(start).starts_with("\xff\xfe")) return Charset::utf16_little;
  if (text_of(start).starts_with("\xfe\xff")) return Charset::utf16_big;
  return std::nullopt;
}

std::optional<Charset> unmarked_utf16(Bytes start) {
  for (const Charset charset : {Charset::utf16_little, Charset::utf16_big}) {
    size_t narrow = 0;
    for (size_t at = 0; at + 1 < start.size(); at += 2) {
      const unsigned unit = unit_at(charset, start, at);
      if (unit > 0 && unit <= 0xff) ++narrow;
    }
    if (narrow > start.size() / 4) return charset;
  }
  return std::nullopt;
}

std::optional<std::string_view> to_utf8(Charset charset, Bytes line, SecretBytes& scratch) {
  const std::string_view text = text_of(line);
  if (charset == Charset::utf8) return text;
  scratch.clear();
  if (unit_bytes(charset) == 2) {
    if (!convert_utf16(charset, line, scratch)) return std::nullopt;
  } else {
    if (charset == Charset::mixed ? items::is_utf8(text) : items::is_ascii(text)) return text;
    convert_bytes(charset, line, scratch);
  }
  return text_of(scratch);
}

}  // namespace halftree::cli
