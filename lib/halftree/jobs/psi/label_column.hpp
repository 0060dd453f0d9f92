// A matching row with its label beside it. A label comes from the server, so whatever it holds, it
// stays one cell of plain text: in a terminal, in a file that is shown later, and in a spreadsheet.
#pragma once

#include <string>
#include <string_view>

#include "halftree/io/items/csv.hpp"
#include "halftree/jobs/run/arguments.hpp"
#include "halftree/schemes/psi/query.hpp"

namespace halftree::jobs {

class LabelColumn {
 public:
  /// `label-format`.
  static Option option();

  explicit LabelColumn(const Arguments& arguments);

  bool is_wanted() const { return format_ != Format::none; }

  /// Comes before the rows, and finds the first column that none of them fills. Returns the header
  /// with a name for that column that no other has, unless there is no header.
  std::string start(const psi::Query& query);

  std::string row(std::string_view text, std::string_view label) const;

 private:
  enum class Format : uint8_t { text, hex, none };

  items::CsvRow split(std::string_view text) const;
  std::string fitted(std::string_view text) const;

  Format format_;
  bool is_table_ = false;
  items::Dialect dialect_{'\t'};
  size_t width_ = 0;  // A table's cells before the label.
};

}  // namespace halftree::jobs
