// Finds how a table is laid out, from what the user said and from its first lines. A guess that
// could lose a row is either refused or announced. halftree-sets(7) gives the rules.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "support/columns.hpp"
#include "support/csv.hpp"
#include "support/table_sample.hpp"
#include "support/text_file.hpp"

namespace halftree::cli {

/// What the user said.
struct TableRequest {
  std::vector<Column> columns;
  std::optional<char> separator;
  std::optional<uint64_t> header_line;
  bool no_header = false;
  bool quotes = true;
  bool ragged = false;
};

struct Layout {
  Dialect dialect;
  uint64_t first_line;  ///< Of the header, or else of the first row.
  bool has_header;
};

/// Leaves `file` at the layout's first line. Gives nothing if the file is blank. Throws BadInput,
/// which names the flag that settles the doubt.
std::optional<Layout> find_layout(TextFile& file, const TableRequest& request);

/// Whether a file that is about to be read as a list of lines was more likely meant as a table.
bool looks_like_table(TextFile& file);

/// Whether one of the lines that looks_like_table samples has a tab.
bool has_tabs(TextFile& file);

}  // namespace halftree::cli
