// Which spellings of a text count as the same. Two parties' items match only if they are equal byte
// for byte afterwards, so what each step does is part of the file formats: halftree-kinds(7).
//
// The chosen steps apply in this order, and applying them again changes nothing.
//
//   trim      Drops White_Space, U+200B, U+2060 and U+FEFF from both ends.
//   nfc       Normalization Form C.
//   casefold  Full case folding, with no regard to language. With nfc it is NFC(fold(NFD(text))),
//             which is Unicode's canonical caseless match.
//   digits    Keeps only the decimal digits of any script (category Nd), as ASCII.
//
// Time depends on the text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace halftree::items {

class Normalization {
 public:
  static constexpr std::string_view kDefault = "trim,nfc";

  /// No steps.
  Normalization() = default;

  /// `list` is "none", or steps split by commas, in any order. Throws BadInput.
  static Normalization parse(std::string_view list);

  /// The steps as files record them: bits 0 to 3, in the order above. Others throw BadInput.
  static Normalization from_byte(uint8_t byte);
  uint8_t byte() const { return steps_; }

  /// The list that `parse` takes, in the order above.
  std::string name() const;

  bool keeps_only_digits() const;

  /// Whether texts that look different can have one normal form.
  bool joins_spellings() const;

  /// Appends the normal form of `text`, which must not lie in `out`. Throws BadInput unless `text`
  /// is UTF-8.
  void append(std::string_view text, std::string& out) const;

  bool operator==(const Normalization&) const = default;

 private:
  explicit Normalization(uint8_t steps) : steps_(steps) {}

  uint8_t steps_ = 0;
};

}  // namespace halftree::items
