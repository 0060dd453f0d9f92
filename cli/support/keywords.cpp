#include "support/keywords.hpp"

#include "halftree/psi/entry_sorter.hpp"
#include "support/log.hpp"
#include "support/set_reader.hpp"

namespace halftree::cli {
namespace {

constexpr uint64_t kSortBytes = uint64_t{32} << 20;

class KeywordHash {
 public:
  explicit KeywordHash(unsigned bits) : bits_(bits) {}

  Index operator()(std::string_view keyword) {
    return load<Index>(hash_.append(bytes_of(keyword)).finish().data()) >> (kMaxDomainBits - bits_);
  }

 private:
  unsigned bits_;
  crypto::Sha256 hash_{"halftree keyword"};
};

void require_one_column(const SetReader& set) {
  if (set.columns() != 1) throw BadInput("a keyword is one column; give --column once");
}

}  // namespace

uint8_t read_weighted_keywords(const Arguments& arguments, fss::MultiFunction& function) {
  const auto normalization =
      located([] { return "--normalize"; },
              [&] { return items::Normalization::parse(arguments.text("--normalize")); });
  arguments.needs("--weight-column", "--column");
  const bool has_weights = arguments.has("--weight-column");
  SetReader set(arguments, arguments.text("--input"), arguments.optional_text("--weight-column"),
                SetReader::Tabs::expected);
  require_one_column(set);

  const arith::Group& group = function.shape().group();
  KeywordHash hash(function.shape().bits());
  SecretBytes weight(group.bytes());
  std::string item;
  uint64_t empty = 0;
  while (const std::optional<SetReader::Row> row = set.next({})) {
    std::string_view keyword = row->item;
    std::string_view number = has_weights ? row->label : "1";
    if (const size_t tab = keyword.find('\t');
        !arguments.has("--column") && tab != std::string_view::npos) {
      if (const std::string_view rest = stripped(keyword.substr(tab + 1), " "); !rest.empty())
        number = rest;
      keyword = keyword.substr(0, tab);
    }
    located([&] { return set.place(row->line); },
            [&] {
              item.clear();
              normalization.append(keyword, item);
              if (item.empty()) return void(++empty);
              parse_element(stripped(number, " "), group, "WEIGHT", weight);
              if (function.size() == fss::MultiShape::kMaxPoints)
                throw BadInput("a key holds at most 2^20 keywords");
              function.add_point(hash(item), weight);
            });
  }
  const size_t repeated =
      function.size() - std::min(function.size(), function.sorted_vartime().alphas.size());
  log::note(set.rows(), set.rows() == 1 ? " row" : " rows", " read, ", set.empty_rows() + empty,
            " empty, ", repeated, " repeated", repeated > 0 ? ", whose weights add" : "");
  return normalization.byte();
}

Points read_keyword_points(const Arguments& arguments, unsigned bits, uint8_t normalization) {
  SetReader set(arguments, arguments.text("--keywords"));
  require_one_column(set);
  const auto rule = items::Normalization::from_byte(normalization);
  KeywordHash hash(bits);
  psi::EntrySorter sorter(kSortBytes, {});
  while (const std::optional<SetReader::Row> row = set.next(rule)) sorter.add({hash(row->item)});

  file::Spool list;
  std::vector<Index> pending;
  const auto flush = [&] { list.append(bytes_of(std::span(pending))), pending.clear(); };
  for_each_entry(sorter.sorted(), [&](const psi::Entry& entry) {
    pending.push_back(entry.tag);
    if (pending.size() == 4096) flush();
  });
  flush();
  log::note(set.summary(set.rows() - set.empty_rows() - list.size() / sizeof(Index)));
  return Points(std::move(list));
}

}  // namespace halftree::cli
