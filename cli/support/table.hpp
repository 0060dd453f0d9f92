// The chosen columns of a CSV file, row by row, with each row held to the shape of the first.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/csv.hpp"
#include "support/table_layout.hpp"
#include "support/text_file.hpp"

namespace halftree::cli {

class Table {
 public:
  /// Reads `file` as far as its first row of data. `file` must outlive this. Throws BadInput.
  Table(TextFile& file, const TableRequest& request);

  /// The header as it stood. Empty if there is none.
  std::string_view header() const { return header_; }

  char separator() const { return layout_ ? layout_->dialect.separator : ','; }

  /// Moves to the next row, or returns false at the end. Throws BadInput.
  bool next();

  const CsvRow& row() const { return row_; }

  /// The row's cell in each of the request's columns.
  std::span<const std::string_view> cells() const { return cells_; }

 private:
  void check_shape();
  void note_line_break();

  TextFile& file_;
  std::optional<Layout> layout_;  // Nothing if the file is blank.
  CsvRow row_;
  bool row_is_unread_ = false;
  std::string header_;
  std::vector<size_t> indices_;
  std::vector<std::string_view> cells_;
  size_t width_ = 0, filled_width_ = 0;  // Of the first row.
  bool ragged_;
  bool noted_shape_ = false;
  bool noted_line_break_ = false;
};

}  // namespace halftree::cli
