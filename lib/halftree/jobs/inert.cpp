#include "halftree/jobs/inert.hpp"

#include "halftree/core/base/number.hpp"
#include "halftree/io/items/utf8.hpp"

namespace halftree::jobs {
namespace {

// With Unicode's separators of lines and paragraphs.
bool is_control(char32_t code) {
  return code < 0x20 || (code >= 0x7f && code < 0xa0) || code == 0x2028 || code == 0x2029;
}

// Unicode's Bidi_Control.
bool sets_direction(char32_t code) {
  return code == 0x61c || code == 0x200e || code == 0x200f || (code >= 0x202a && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

}  // namespace

std::string inert(std::string_view text, std::string_view spared) {
  std::string shown;
  while (!text.empty()) {
    const auto [code, bytes] = items::first_character(text);
    const bool harmless = bytes > 0 && !is_control(code) && !sets_direction(code);
    if (harmless || spared.find(text[0]) != std::string_view::npos) {
      shown += text.substr(0, bytes);
      text.remove_prefix(bytes);
    } else {
      shown += "\\x" + to_hex(bytes_of(text).first(1));
      text.remove_prefix(1);
    }
  }
  return shown;
}

}  // namespace halftree::jobs
