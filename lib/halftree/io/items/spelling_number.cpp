// A number is spelled in decimal, with a point, and with no sign or zero that it can do without.
#include "halftree/io/items/ascii.hpp"
#include "halftree/io/items/spelling.hpp"

namespace halftree::items {
namespace {

// A double holds every whole number below 10^15, and a number with an exponent was once a double.
constexpr int kMostExactExponent = 14;

// Takes a sign off the front, and says whether it was a minus.
bool take_minus(std::string_view& text) {
  return !take_prefix(text, "+") && take_prefix(text, "-");
}

// Takes digits off the front: 1234567, 1,234,567 or, as in India, 12,34,567. `comma` is what may
// group them, besides a space or an apostrophe.
std::string take_whole(std::string_view& text, char comma) {
  std::string digits(take_while(text, is_digit));
  if (digits.empty() || digits.size() > 3 || digits[0] == '0' || text.empty()) return digits;
  const char mark = text[0];
  if (mark != comma && mark != ' ' && mark != '\'') return digits;

  size_t whole = digits.size();
  for (std::string_view rest = text; take_prefix(rest, {&mark, 1});) {
    const std::string_view group = take_while(rest, is_digit);
    digits += group;
    if (group.size() == 3) {
      whole = digits.size();
      text = rest;
    } else if (group.size() != 2 || mark != ',') {
      break;
    }
  }
  digits.resize(whole);
  return digits;
}

}  // namespace

Fit spell_number(std::string_view text, Way way, std::string& out) {
  const bool is_negative = take_minus(text);
  const bool is_grouped = text.find_first_not_of(kDigits) != kNowhere && !has_any(text, "eE");
  std::string digits = is_grouped ? take_whole(text, way == Way::first ? ',' : '.')
                                  : std::string(take_while(text, is_digit));
  const bool has_mark = take_prefix(text, way == Way::first ? "." : ",");
  const std::string_view fraction = take_while(text, is_digit);
  auto point = std::ssize(digits);
  digits += fraction;
  if (digits.empty()) return Fit::no;

  // R writes 100000 as 1e+05, and does so only if that is exact.
  const bool is_round = !has_mark && text.starts_with('e');
  if (take_prefix(text, "e")) {
    if (!has_mark && !has_any(text, "+-")) return Fit::no;  // 12e3 is more likely a code.
    const bool is_small = take_minus(text);
    if (point != 1 || text.empty() || text.size() > 3 || !is_digits(text)) return Fit::no;
    const int exponent = std::stoi(std::string(text)) * (is_small ? -1 : 1);
    if (exponent > kMostExactExponent || (exponent > std::ssize(fraction) && !is_round))
      return Fit::lacks_digits;
    if (is_small) digits.insert(0, static_cast<size_t>(-exponent), '0');
    if (!is_small) point += exponent;
    digits.resize(std::max(digits.size(), static_cast<size_t>(point)), '0');
  } else if (!text.empty()) {
    return Fit::no;
  }

  std::string_view whole = std::string_view(digits).substr(0, static_cast<size_t>(point));
  std::string_view part = std::string_view(digits).substr(whole.size());
  take_while(whole, [](char c) { return c == '0'; });
  part = part.substr(0, part.find_last_not_of('0') + 1);
  if (is_negative && !(whole.empty() && part.empty())) out += '-';
  out.append(whole.empty() ? "0" : whole).append(part.empty() ? "" : ".").append(part);
  return Fit::yes;
}

}  // namespace halftree::items
