#include "halftree/io/items/decoder.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "halftree/core/base/error.hpp"

// Defined in shim/src/decoder.rs.
extern "C" {
void* halftree_decoder_new(const char* label, size_t size);
void halftree_decoder_free(void* decoder);
const char* halftree_decoder_name(const void* decoder, size_t* size);
size_t halftree_decoder_room(const void* decoder, size_t size);
bool halftree_decoder_decode(void* decoder, const uint8_t* input, size_t size, bool is_last,
                             uint8_t* output, size_t* room);
}

namespace halftree::items {
namespace {

/// With hyphens for underscores, with neither, and with one hyphen before the number.
std::array<std::string, 4> spellings_of(std::string_view charset) {
  std::string hyphenated(charset);
  std::ranges::replace(hyphenated, '_', '-');
  std::string bare = hyphenated;
  std::erase(bare, '-');
  const size_t number = std::min(bare.find_first_of("0123456789"), bare.size());
  return {std::string(charset), hyphenated, bare,
          bare.substr(0, number) + '-' + bare.substr(number)};
}

}  // namespace

void Decoder::Free::operator()(void* state) const { halftree_decoder_free(state); }

Decoder::Decoder(std::string_view charset) {
  for (const std::string& label : spellings_of(charset)) {
    state_.reset(halftree_decoder_new(label.data(), label.size()));
    if (state_) return;
  }
  throw BadInput("`charset` cannot be '", charset, "'; name an encoding as the web does, such as ",
                 "utf-8, utf-16le, windows-1252 or shift_jis, or convert the file with iconv");
}

bool Decoder::decode(Bytes in, bool is_last, SecretBytes& out) {
  expects(!has_ended_ || in.empty(), "no text follows the last piece");
  if (has_ended_ || !is_well_formed_) return is_well_formed_;
  has_ended_ = is_last;
  const size_t before = out.size();
  size_t size = halftree_decoder_room(state_.get(), in.size());
  uint8_t* const room = out.extend(size).data();
  is_well_formed_ =
      halftree_decoder_decode(state_.get(), in.data(), in.size(), is_last, room, &size);
  out.resize(before + size);
  return is_well_formed_;
}

std::string_view Decoder::name() const {
  size_t size = 0;
  const char* const name = halftree_decoder_name(state_.get(), &size);
  return {name, size};
}

}  // namespace halftree::items
