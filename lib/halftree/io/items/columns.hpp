// Columns as a user names them, and where they are in a header.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "halftree/io/items/csv.hpp"

namespace halftree::items {

class Column {
 public:
  /// `text` is a number from 1 if it is all digits, and otherwise a name. `name:` or `number:`
  /// before it says which. Throws BadInput.
  explicit Column(std::string_view text);

  bool is_named() const { return !number_; }

  /// As the user gave it, less any prefix.
  const std::string& text() const { return text_; }

  /// From 0. Only for a column that is given by number.
  size_t index() const { return number_.value() - 1; }

  /// The indices of the cells that are its text, apart from letter case, padding and Unicode form.
  std::vector<size_t> namesakes_in(const CsvRow& header) const;

  /// Whether it is a bare number that is also the name of another column.
  bool is_ambiguous_in(const CsvRow& header) const;

  /// Its index in a table whose first row is `row`. Throws BadInput unless there is exactly one.
  size_t index_in(const CsvRow& row, bool is_header) const;

 private:
  std::string text_;
  std::string key_;
  std::optional<size_t> number_;
  bool is_explicit_ = false;
};

/// The cells of `header` in quotes, for a message. A long list is cut short.
std::string list_names(const CsvRow& header);

}  // namespace halftree::items
