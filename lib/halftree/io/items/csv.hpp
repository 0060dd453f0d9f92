// Splits one row of CSV into cells, a line at a time.
//
// The rules are RFC 4180's, with any separator and two allowances: a quote inside an unquoted cell
// is a plain character, and spaces may stand around a quoted cell. Text after a closing quote is an
// error, since that is how a lost quote shows. libcsv cannot tell the first of these from the last:
// its strict mode refuses both, and its lax mode accepts both and so swallows rows.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "halftree/io/items/text_file.hpp"

namespace halftree::items {

/// Those that are recognised without being named. The first is the default.
inline constexpr std::string_view kUsualSeparators = ",;\t|";

/// Whether `c` is ASCII, and not a letter, a digit, a quote or a line end.
bool can_separate(char c);

/// Takes a name as below, or one character. Throws BadInput.
char parse_separator(std::string_view text);

/// "comma", "semicolon", "tab", "pipe", "space", or else the character in quotes.
std::string separator_name(char separator);

struct Dialect {
  char separator = ',';
  bool quotes = true;  ///< Whether a cell may be quoted.
};

class CsvRow {
 public:
  static constexpr size_t kMaxCells = 16384;
  static constexpr size_t kMaxBytes = LineReader::kMaxLineBytes;

  enum class State : uint8_t {
    whole,
    open,  ///< It ends inside a quoted cell.
    text_after_quote,
    too_many_cells,
    too_long,
  };

  explicit CsvRow(Dialect dialect) : dialect_(dialect) {}

  /// Forgets the last row, and starts one with `line`.
  State start(const Line& line);

  /// Adds the next line to a row that is open.
  State resume(const Line& line);

  /// The row as it stood, without its last line end.
  std::string_view text() const { return text_; }

  /// Where it starts, and where it ends.
  uint64_t line() const { return line_; }
  uint64_t last_line() const { return last_line_; }

  size_t size() const { return cells_.size(); }

  /// A cell, unquoted, and with LF for each line break. Those past the last are empty.
  std::string_view operator[](size_t index) const {
    if (index >= cells_.size()) return {};
    return {buffer_.data() + cells_[index].begin, cells_[index].end - cells_[index].begin};
  }

  /// The text before a cell and after it, of a row that came whole from `start`.
  std::pair<std::string_view, std::string_view> around(size_t index) const;

  /// The number of cells up to the last that is not blank.
  size_t filled() const;

 private:
  struct Extent {
    size_t begin, end;
    size_t start;  // With its padding and quote.
  };

  State scan(size_t at, bool in_quotes);
  size_t unquote(size_t at);
  size_t skip_padding(size_t at) const;

  Dialect dialect_;
  uint64_t line_ = 0, last_line_ = 0;
  std::string text_;
  std::string buffer_;  // The text again, with each quoted cell rewritten in place.
  std::vector<Extent> cells_;
};

/// Reads the next row of `file` into `row`, or returns false if it has no line. Throws BadInput.
bool read_row(TextFile& file, CsvRow& row, Wait wait);

}  // namespace halftree::items
