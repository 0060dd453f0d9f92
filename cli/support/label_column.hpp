// A matching row with its label beside it. A label comes from the server, so whatever it holds, it
// stays one cell of plain text: in a terminal, in a file that is shown later, and in a spreadsheet.
#pragma once

#include <string>
#include <string_view>

#include "support/arguments.hpp"

namespace halftree::cli {

class LabelColumn {
 public:
  /// --label-format.
  static Option option();

  explicit LabelColumn(const Arguments& arguments);

  bool is_wanted() const { return format_ != Format::none; }

  /// Comes before the rows. `separator` is a table's, or 0 for a list. Returns the header with the
  /// new column's name, unless there is none.
  std::string start(std::string_view header, char separator);

  std::string row(std::string_view text, std::string_view label) const;

 private:
  enum class Format : uint8_t { text, hex, none };

  size_t cells_in(std::string_view text) const;

  Format format_;
  bool is_table_ = false;
  char separator_ = '\t';
  size_t width_ = 0;  // Of the header.
};

}  // namespace halftree::cli
