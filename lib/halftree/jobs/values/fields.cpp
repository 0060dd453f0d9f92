#include "halftree/jobs/values/fields.hpp"

#include <algorithm>

#include "halftree/core/base/number.hpp"
#include "halftree/io/file/armor.hpp"
#include "halftree/io/items/lines.hpp"

namespace halftree::jobs {
namespace {

bool is_space(char c) { return c == ' ' || c == '\t'; }
bool is_mark(char c) { return c == ',' || c == ';'; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_ascii(char c) { return static_cast<uint8_t>(c) < 0x80; }

// Why `field` is not a number, and what to do.
std::string_view flaw_of(std::string_view field, bool is_flag) {
  const auto has_only = [&](std::string_view allowed) {
    return field.find_first_not_of(allowed) == std::string_view::npos;
  };
  if (field.starts_with(file::kArmorPrefix)) {
    return "is not a number, but the start of a key; is this the right file?";
  }
  if (!std::ranges::all_of(field, is_ascii)) {
    return "holds a character outside ASCII, such as a no-break space; write plain digits";
  }
  if (field.size() > 1 && is_digit(field[1])) {
    if (field[0] == '-') return "is negative; give a number from 0 up";
    if (field[0] == '+') return "has a sign; leave it out";
  }
  const bool numeric = !field.empty() && is_digit(field[0]);
  if (!numeric && !is_flag) {
    return "is not a whole number in decimal, or in hex after 0x; remove any heading or comment";
  }
  if (numeric && has_only("0123456789.,'_ ")) {
    return "has a decimal point or a thousands separator; write a whole number in digits alone";
  }
  if (numeric && has_only("0123456789.,eE+-") && field.find_first_of("eE") < field.size() - 1) {
    return "has an exponent, and so may have been rounded; write out all its digits";
  }
  return "is not a whole number in decimal, or in hex after 0x";
}

[[noreturn]] void refuse_malformed(std::string_view field, std::string_view what) {
  throw BadInput(what, " ", flaw_of(field, what.starts_with("--")));
}

// The kind of a gap between two fields. "1, 1,500" has two kinds, as "1;1,500" has.
std::string_view separator_in(std::string_view gap) {
  if (gap == ",") return ",";
  for (const std::string_view kind : {";", ", ", "\t"}) {
    if (gap.find(kind[0]) != std::string_view::npos) return kind;
  }
  return " ";
}

// Whether what follows a line's last number is an empty cell, and not mere padding.
bool is_empty_cell(std::string_view tail) {
  return tail.starts_with('\t') || tail.find_first_not_of(" \t") != std::string_view::npos;
}

// Whether `text` is a whole number with `mark` between its thousands, or its lakhs and crores.
bool is_grouped(std::string_view text, char mark) {
  const size_t lead = text.find(mark);
  if (lead > 3 || text[0] == '0') return false;
  const auto has_groups_of = [&](size_t width) {
    for (size_t i = 0; i < text.size(); ++i) {
      const size_t left = text.size() - i;
      const bool mark_belongs = left >= 4 && (left - 4) % (width + 1) == 0;
      if (mark_belongs ? text[i] != mark : !is_digit(text[i])) return false;
    }
    return true;
  };
  return has_groups_of(3) || has_groups_of(2);
}

// Whether `text` is a whole number with a decimal comma, as "7,0" is.
bool has_zero_fraction(std::string_view text) {
  const size_t comma = text.find_last_not_of('0');
  return comma < text.size() - 1 && text[comma] == ',' &&
         std::ranges::all_of(text.substr(0, comma), is_digit);
}

}  // namespace

std::optional<std::string_view> Fields::next() {
  size_t begin = 0;
  size_t marks = 0;
  for (; begin < rest_.size() && (is_space(rest_[begin]) || is_mark(rest_[begin])); ++begin) {
    marks += is_mark(rest_[begin]) ? 1 : 0;
  }
  if (begin == rest_.size()) return std::nullopt;

  size_t end = begin;
  if (rest_[begin] == '"') end = std::min(rest_.find('"', begin + 1), rest_.size());
  while (end < rest_.size() && !is_space(rest_[end]) && !is_mark(rest_[end])) ++end;
  std::string_view field = rest_.substr(begin, end - begin);
  const std::string_view separator = started_ ? separator_in(rest_.substr(0, begin)) : "";
  rest_.remove_prefix(end);

  if (separator == "," && field.size() > 1 && field[0] == '0' && is_digit(field[1])) {
    throw BadInput(
        "a zero-padded number after a comma looks like a thousands separator; write the number "
        "without one, or put a space between two numbers");
  }
  if (field.size() >= 2 && field.front() == '"' && field.back() == '"') {
    field = field.substr(1, field.size() - 2);
  }
  if (field.empty() && rest_.find_first_not_of(" \t,;\"") == std::string_view::npos) {
    return std::nullopt;
  }
  if (field.empty() || marks > (started_ ? 1 : 0)) {
    throw BadInput("an empty cell stands before a number; fill it in, or remove its column");
  }
  if (!separator_.empty() && separator != separator_) {
    throw BadInput(
        "it has two kinds of separator, so one could be a thousands separator or a decimal comma; "
        "write whole numbers in digits alone, with the same separator between all");
  }
  separator_ = separator;
  started_ = true;
  return field;
}

std::string_view Fields::beta_or(std::string_view fallback) {
  const std::string_view tail = rest_;
  if (const std::optional<std::string_view> field = next()) return *field;
  if (is_empty_cell(tail))
    throw BadInput("BETA is missing after a separator; fill it in, or remove the separator");
  return fallback;
}

Fields LineSplitter::operator()(std::string_view line) {
  const size_t end = line.find_last_not_of(" \t,;") + 1;
  const std::string_view text = items::stripped(line.substr(0, end), " \t");
  const auto refuse = [](std::string_view cause, std::string_view remedy) {
    throw BadInput("it has two readings, as ", cause, "; write one number in digits alone, or ",
                   remedy);
  };
  if (is_empty_cell(line.substr(end)) && is_grouped(text, ' '))
    refuse("its spaces could be thousands separators", "end several with no separator");
  if (!commas_separate_ && text.find(',') != std::string_view::npos) {
    if (is_grouped(text, ','))
      refuse("its commas could be thousands separators", "put spaces between several");
    if (has_zero_fraction(text))
      refuse("its comma could be a decimal comma", "put a space between two");
    commas_separate_ = text.find(", ") == std::string_view::npos;
  }
  return Fields(line);
}

Index parse_point(std::string_view field, unsigned bits, std::string_view what) {
  Index point = 0;
  const Parsed parsed = parse_word_vartime(field, point);
  if (parsed == Parsed::malformed) refuse_malformed(field, what);
  if (parsed == Parsed::too_large || point > last_index(bits)) {
    throw BadInput(what, " is outside the domain of ", bits, " bits; the last point is ",
                   to_decimal(last_index(bits)));
  }
  return point;
}

void parse_element(std::string_view field, const arith::Group& group, std::string_view what,
                   MutableBytes element) {
  const Parsed parsed = parse_number_vartime(field, element);
  if (parsed == Parsed::malformed) refuse_malformed(field, what);
  if (parsed == Parsed::too_large || !group.contains(element)) {
    throw BadInput(what, " is too large for the group ", group.name(), "; check it, and `group`");
  }
}

Index parse_point_line(Fields fields, const fss::Shape& shape, std::string_view fallback,
                       MutableBytes beta) {
  const Index alpha = parse_point(fields.first(), shape.bits(), "ALPHA");
  parse_element(fields.beta_or(fallback), shape.group(), "BETA", beta);
  if (fields.next()) throw BadInput("it has more than two numbers; a line is ALPHA [BETA]");
  return alpha;
}

}  // namespace halftree::jobs
