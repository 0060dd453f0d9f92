// UTF-8, one character at a time. Valid means as in RFC 3629: no overlong forms, no surrogates, and
// nothing past U+10FFFF.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace halftree::items {

struct Character {
  char32_t code;
  size_t bytes;  ///< 0 if the text does not start with valid UTF-8.
};

Character first_character(std::string_view text);

bool is_ascii(std::string_view text);
bool is_utf8(std::string_view text);

/// `text` is any container of bytes.
template <class Text>
void append_utf8(char32_t code, Text& text) {
  using Byte = typename Text::value_type;
  const unsigned trailing = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  const unsigned lead = trailing == 0 ? 0 : 0xff80 >> trailing;
  text.push_back(static_cast<Byte>(lead | code >> 6 * trailing));
  for (unsigned i = trailing; i-- > 0;) {
    text.push_back(static_cast<Byte>(0x80 | (code >> 6 * i & 0x3f)));
  }
}

}  // namespace halftree::items
