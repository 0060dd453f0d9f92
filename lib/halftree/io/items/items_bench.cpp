#include "halftree/core/base/benchmark.hpp"
#include "halftree/io/items/cell_reader.hpp"
#include "halftree/io/items/csv.hpp"

namespace halftree::items {
namespace {

// Each is a spelling that differs from its kind's own.
std::string email(uint64_t n) { return concat("User", n, "@Example.org"); }
std::string phone(uint64_t n) { return concat("+1 (415) 555-", 1000 + n); }
std::string number(uint64_t n) { return concat(1'000'000 + 7919 * n, ".0"); }
std::string date(uint64_t n) { return concat(13 + n % 16, "/", 1 + n % 12, "/", 1930 + n % 97); }

// From a table's lines in memory to their items.
struct ReadRows {
  ReadRows(Kind kind, std::string (*cell)(uint64_t)) : reader(Form::of(kind, false), {}, false) {
    for (uint64_t n = 0; n < 4096; ++n) lines.push_back(concat(n, ",", cell(n), ",a note"));
  }

  uint64_t operator()() {
    uint64_t count = 0;
    for (const std::string& line : lines) {
      row.start({line, {}, ++count});
      reader.observe(row[1], count);
      item.clear();
      const CellReader::Cell cell = reader.read(row[1], item);
      expects(cell == CellReader::Cell::item, "every cell is of its kind");
    }
    return count;
  }

  std::vector<std::string> lines;
  CsvRow row{Dialect{',', true}};
  CellReader reader;
  std::string item;
};

}  // namespace

Benchmarks benchmarks() {
  return {benchmark_of<ReadRows>("items/email", "row", Kind::email, email),
          benchmark_of<ReadRows>("items/phone", "row", Kind::phone, phone),
          benchmark_of<ReadRows>("items/number", "row", Kind::number, number),
          benchmark_of<ReadRows>("items/date", "row", Kind::date, date)};
}

}  // namespace halftree::items
