#include "halftree/io/items/utf8.hpp"

#include <utf8proc.h>

#include "halftree/core/base/bytes.hpp"

namespace halftree::items {

Character first_character(std::string_view text) {
  utf8proc_int32_t code = 0;
  const utf8proc_ssize_t bytes = utf8proc_iterate(bytes_of(text).data(), std::ssize(text), &code);
  if (bytes <= 0) return {0, 0};
  return {static_cast<char32_t>(code), static_cast<size_t>(bytes)};
}

bool is_ascii(std::string_view text) {
  Bytes rest = bytes_of(text);
  uint64_t seen = 0;
  for (; rest.size() >= 8; rest = rest.subspan(8)) seen |= load<uint64_t>(rest.data());
  for (const uint8_t byte : rest) seen |= byte;
  return (seen & 0x8080808080808080) == 0;
}

bool is_utf8(std::string_view text) {
  if (is_ascii(text)) return true;
  while (!text.empty()) {
    const size_t bytes = bytes_of(text)[0] < 0x80 ? 1 : first_character(text).bytes;
    if (bytes == 0) return false;
    text.remove_prefix(bytes);
  }
  return true;
}

}  // namespace halftree::items
