// Text in any encoding of the WHATWG Encoding Standard, turned into UTF-8 a piece at a time.
// Nothing is guessed and nothing is replaced. As in that standard, Latin-1 and ASCII mean
// Windows-1252.
#pragma once

#include <memory>
#include <string_view>

#include "halftree/core/base/secret.hpp"

namespace halftree::items {

class Decoder {
 public:
  /// Takes a label of the standard, in any letter case, or a near spelling such as latin-1, utf16le
  /// or euc_kr. Otherwise throws BadInput. A byte order mark overrides it, and is dropped.
  explicit Decoder(std::string_view charset = "utf-8");

  /// Appends to `out`. A piece may end within a character, unless it is the last. At a malformed
  /// sequence, appends all that came before it, and returns false from then on.
  bool decode(Bytes in, bool is_last, SecretBytes& out);

  /// The encoding in force, such as "UTF-8" or "UTF-16LE".
  std::string_view name() const;

 private:
  struct Free {
    void operator()(void* state) const;
  };

  std::unique_ptr<void, Free> state_;
  bool is_well_formed_ = true;
  bool has_ended_ = false;
};

}  // namespace halftree::items
