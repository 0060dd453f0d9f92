#include "halftree/io/items/columns.hpp"

#include <algorithm>

#include "halftree/core/base/number.hpp"
#include "halftree/io/items/ascii.hpp"
#include "halftree/io/items/normalization.hpp"
#include "halftree/io/items/unicode.hpp"
#include "halftree/io/items/utf8.hpp"

namespace halftree::items {
namespace {

std::string key_of(std::string_view name) {
  static const auto loosely = Normalization::parse("trim,nfc,casefold");
  std::string key;
  loosely.append(name, key);
  return key;
}

}  // namespace

Column::Column(std::string_view text) {
  const bool says_name = take_prefix(text, "name:");
  const bool says_number = !says_name && take_prefix(text, "number:");
  is_explicit_ = says_name || says_number;
  text_ = text;
  if (is_utf8(text)) key_ = key_of(text);
  if (key_.empty()) throw BadInput("a column needs a name in UTF-8, or a number");

  if (says_name || !(says_number || is_digits(key_))) return;
  size_t number = 0;
  if (parse_word_vartime(key_, number) != Parsed::ok || number < 1 || number > CsvRow::kMaxCells) {
    throw BadInput("columns are numbered from 1 to ", CsvRow::kMaxCells, "; if '", text,
                   "' is a name, give it as name:", text);
  }
  number_ = number;
}

std::vector<size_t> Column::namesakes_in(const CsvRow& header) const {
  std::vector<size_t> indices;
  for (size_t i = 0; i < header.size(); ++i) {
    if (key_of(header[i]) == key_) indices.push_back(i);
  }
  return indices;
}

bool Column::is_ambiguous_in(const CsvRow& header) const {
  if (is_named() || is_explicit_) return false;
  return std::ranges::any_of(namesakes_in(header), [&](size_t i) { return i != index(); });
}

size_t Column::index_in(const CsvRow& row, bool is_header) const {
  if (is_header && is_ambiguous_in(row)) {
    throw BadInput("'", text_,
                   "' is the number of one column, and the name of another; give name:", text_,
                   " or number:", text_, " to `column`");
  }
  if (!is_named() && index() < row.size()) return index();

  const std::vector<size_t> found = is_named() ? namesakes_in(row) : std::vector<size_t>();
  if (found.empty()) {
    throw BadInput("there is no column '", text_, "'; ",
                   is_header ? "the columns are " + list_names(row)
                             : concat("the row ends at column ", row.size()),
                   "; correct `column`, or give `separator` or `header-line`");
  }
  if (found.size() > 1) {
    throw BadInput("columns ", found[0] + 1, " and ", found[1] + 1, " are both named '", text_,
                   "'; give `column` ", found[0] + 1, " or `column` ", found[1] + 1,
                   ", with `header-line` ", row.line());
  }
  return found[0];
}

std::string list_names(const CsvRow& header) {
  constexpr size_t kMostNames = 100;
  constexpr size_t kMostBytes = 80;
  const size_t count = std::max<size_t>(header.filled(), 1);
  std::string list;
  for (size_t i = 0; i < std::min(count, kMostNames); ++i) {
    const std::string_view name = trimmed(header[i]);
    list += concat(i == 0 ? "'" : ", '", name.substr(0, kMostBytes),
                   name.size() > kMostBytes ? "...'" : "'");
  }
  return count > kMostNames ? concat(list, " and ", count - kMostNames, " more") : list;
}

}  // namespace halftree::items
