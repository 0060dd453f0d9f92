// How rows become items. An encoding or a key records its rule, and the other side follows it,
// since two sides that differed would miss each other in silence. halftree-kinds(7) gives the
// bytes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "halftree/core/base/bytes.hpp"
#include "halftree/io/items/normalization.hpp"

namespace halftree::items {

enum class Kind : uint8_t { text, email, phone, number, date, digest, name };

std::string_view name_of(Kind kind);

/// Such as "an e-mail address".
std::string_view noun_of(Kind kind);

/// Throws BadInput.
Kind kind_named(std::string_view name);

/// What is done to the cells of one column.
struct Form {
  Kind kind = Kind::text;
  Normalization steps{};       ///< Of text alone.
  bool keeps_missing = false;  ///< Whether NULL and its like are items.
  bool is_version_1 = false;   ///< Then the steps are all: nothing is missing, and nothing refused.

  /// Text has the default steps, unless others are given.
  static Form of(Kind kind, bool keeps_missing, std::optional<Normalization> steps = {});

  /// Whether nearly every line would pass for an item.
  bool takes_any_line() const { return kind == Kind::text || kind == Kind::name; }

  /// Throws BadInput.
  static Form from_byte(uint8_t byte);
  uint8_t byte() const;

  /// Such as "email", or "text (trim,nfc)".
  std::string name() const;

  bool operator==(const Form&) const = default;
};

struct Rule {
  static constexpr size_t kMaxColumns = 255;

  /// One for each column. Those of format version 1 are all alike.
  std::vector<Form> forms{1};

  /// The first form, the number of columns, and then the other forms unless it is of version 1.
  /// `read` throws BadInput.
  ///@{
  static Rule read(ByteReader& reader);
  void write(ByteWriter& writer) const;
  ///@}

  bool is_version_1() const { return forms[0].is_version_1; }

  /// The forms' names, between commas.
  std::string name() const;

  /// Whether a column is text that matches only as it is spelled.
  bool has_exact_text() const;

  /// What each side is told of it.
  std::string description() const;

  bool operator==(const Rule&) const = default;
};

}  // namespace halftree::items
