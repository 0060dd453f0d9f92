#include "halftree/io/items/cell_reader.hpp"

#include "halftree/io/items/ascii.hpp"
#include "halftree/io/items/lines.hpp"
#include "halftree/io/items/unicode.hpp"
#include "halftree/io/items/words.hpp"

namespace halftree::items {
namespace {

void refuse_unknown(Fit fit, Kind kind) {
  if (fit == Fit::lacks_digits) {
    throw Misread("its number has an exponent, and its last digits are lost; export the column ",
                  "again, as text or with every digit",
                  kind == Kind::text ? ", or give `kind` text if it is no number" : "");
  }
  if (fit == Fit::lacks_century)
    throw Misread("its year has two digits; export the dates with four, as YYYY-MM-DD");
  if (fit == Fit::lacks_region) {
    throw Misread("its phone number has no country code; give the country with `region`, such as ",
                  "`region` US");
  }
}

// Appends the spelling of `text` if it is a number that a program has reformatted, such as 1002.0
// or 1.2E+11. Its digits are then not all the value's own.
Fit spell_reformatted(std::string_view text, std::string& out) {
  const size_t mark = text.find_first_not_of(kDigits);
  if (mark == 0 || mark == kNowhere || !has_any(".,E", text.substr(mark, 1))) return Fit::no;
  if (text.size() > mark + 3 && !has_any(text, "+")) return Fit::no;
  return spell_number(text, text[mark] == ',' ? Way::second : Way::first, out);
}

}  // namespace

CellReader::CellReader(const Form& form, const Locale& locale, bool is_vouched)
    : form_(form),
      region_(locale.region),
      is_vouched_(is_vouched),
      told_(form.kind == Kind::date ? locale.date_order : locale.decimal_mark) {}

void CellReader::observe(std::string_view cell, uint64_t line) {
  if (form_.kind != Kind::date && form_.kind != Kind::number) return;
  const std::string_view text = plain(cell, scratch_);
  if (!may_have_two_ways(form_.kind, text)) return;
  std::array<std::string, 2> readings;
  for (const Way way : {Way::first, Way::second})
    spell(form_.kind, text, way, {}, readings[static_cast<size_t>(way)]);
  if (readings[0] == readings[1]) return;
  uint64_t& first = readings[1].empty() ? only_[0] : readings[0].empty() ? only_[1] : either_;
  if (first == 0) first = line;

  const char* const what = form_.kind == Kind::date ? "order of day and month" : "decimal mark";
  if (const uint64_t other = told_ ? only_[*told_ == Way::first ? 1 : 0] : 0; other && either_) {
    throw Misread("line ", other, " has another ", what, " than was given, so line ", either_,
                  " has two readings; correct `date-order` or `decimal`, or write all alike");
  }
  if (only_[0] && only_[1] && either_) {
    throw Misread("lines ", only_[0], " and ", only_[1], " differ in their ", what, ", so line ",
                  either_, " has two readings; write all alike");
  }
}

std::optional<uint64_t> CellReader::doubt() const {
  return either_ && !told_ && !only_[0] && !only_[1] ? std::optional(either_) : std::nullopt;
}

void CellReader::refuse_doubt() const {
  throw Misread(form_.kind == Kind::date ? "its date" : "its number",
                " has two readings, and no other line settles it; give ",
                form_.kind == Kind::date ? "`date-order` dmy or `date-order` mdy"
                                         : "`decimal` point or `decimal` comma");
}

CellReader::Cell CellReader::read_text(std::string_view cell, std::string& item) const {
  const size_t from = item.size();
  const bool wants_digits = form_.steps.keeps_only_digits();
  std::string number;
  const Fit fit = form_.is_version_1 || (is_vouched_ && !wants_digits)
                      ? Fit::no
                      : spell_reformatted(trimmed(cell), number);
  refuse_unknown(fit, form_.kind);
  fit == Fit::yes&& wants_digits ? void(item += number) : form_.steps.append(cell, item);
  return item.size() > from ? Cell::item : Cell::empty;
}

CellReader::Cell CellReader::read(std::string_view cell, std::string& item) {
  static const auto as_text = Normalization::parse(Normalization::kDefault);
  padding_.reset();
  const bool drops_missing = !form_.keeps_missing && !form_.is_version_1;
  std::string_view text = form_.kind == Kind::text ? trimmed(cell) : plain(cell, scratch_);
  if (drops_missing && is_missing(text)) return Cell::missing;
  if (text.empty() && (drops_missing || form_.kind != Kind::text)) return Cell::empty;
  if (form_.kind == Kind::text) return read_text(cell, item);

  // No value that has two readings has been observed if the column has both ways.
  const Way way = told_.value_or(only_[1] ? Way::second : Way::first);
  const size_t from = item.size();
  Fit fit = spell(form_.kind, text, way, region_, item);
  if (fit == Fit::no && may_have_two_ways(form_.kind, text))
    fit = spell(form_.kind, text, way == Way::first ? Way::second : Way::first, region_, item);
  if (form_.kind == Kind::number && text.starts_with('+') && kind_shown(text) == Kind::phone)
    fit = Fit::no;
  if (fit != Fit::yes) item.resize(from);
  const bool may_be_nothing =
      fit != Fit::yes || form_.kind == Kind::name || form_.kind == Kind::digest;
  if (drops_missing && may_be_nothing && says_nothing(text, form_.kind)) return Cell::missing;
  refuse_unknown(fit, form_.kind);
  if (fit == Fit::no) {
    as_text.append(cell, item);
    return Cell::misfit;
  }

  const std::string_view spelled = std::string_view(item).substr(from);
  take_prefix(text, "'");
  if (form_.kind == Kind::number && stripped(text, "0") == stripped(spelled, "0"))
    padding_ = text.size() - std::min(text.size(), spelled.size());
  return Cell::item;
}

}  // namespace halftree::items
