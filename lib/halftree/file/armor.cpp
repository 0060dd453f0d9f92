#include "halftree/file/armor.hpp"

#include <sodium.h>

#include "halftree/base/declassify.hpp"

namespace halftree::file {
namespace {

constexpr int kVariant = sodium_base64_VARIANT_URLSAFE_NO_PADDING;

// libsodium 1.0.18 reads any other byte as '_'.
bool is_ascii(std::string_view text) {
  uint8_t all = 0;
  for (const uint8_t byte : bytes_of(text)) all |= byte;
  return ct::declassified(all < 0x80);
}

}  // namespace

Bytes Armor::wrap(Bytes container) {
  const size_t room = sodium_base64_encoded_len(container.size(), kVariant);  // With a last zero.
  const MutableBytes word = buffer_.room(kArmorPrefix.size() + room);
  copy_bytes(word.data(), bytes_of(kArmorPrefix));
  sodium_bin2base64(reinterpret_cast<char*>(&word[kArmorPrefix.size()]), room, container.data(),
                    container.size(), kVariant);
  return word.first(word.size() - 1);
}

Bytes Armor::unwrap(std::string_view word) {
  if (!word.starts_with(kArmorPrefix)) {
    throw BadInput("it is not a halftree key; one in text starts with '", kArmorPrefix, "'");
  }
  const std::string_view text = word.substr(kArmorPrefix.size());
  const MutableBytes container = buffer_.room(word.size());
  size_t size = 0;
  const char* end = nullptr;
  const int status = sodium_base642bin(container.data(), container.size(), text.data(), text.size(),
                                       nullptr, &size, &end, kVariant);
  if (end != text.data() + text.size() || !is_ascii(text)) {
    throw BadInput("the key is damaged (a character does not belong); get another copy");
  }
  if (status != 0) {
    throw BadInput("the key is cut short, or its last character is damaged; get a whole copy");
  }
  return container.first(size);
}

}  // namespace halftree::file
