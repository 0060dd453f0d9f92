// A date is spelled YYYY-MM-DD.
#include <array>
#include <chrono>
#include <vector>

#include "halftree/io/items/ascii.hpp"
#include "halftree/io/items/spelling.hpp"

namespace halftree::items {
namespace {

constexpr size_t kMostBytes = 80;
constexpr std::array<std::string_view, 12> kMonths = {
    "january", "february", "march",     "april",   "may",      "june",
    "july",    "august",   "september", "october", "november", "december"};
constexpr std::array<std::string_view, 7> kWeekdays = {
    "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};
constexpr std::array<std::string_view, 13> kFillers = {" ",  "-",  "/",  ".",  ",",  "st", "nd",
                                                       "rd", "th", "of", "年", "月", "日"};

// The place, from 1, of the name that starts with `word`, or 0.
unsigned place_of(std::string_view word, std::span<const std::string_view> names) {
  const auto found = std::ranges::find_if(
      names, [&](std::string_view name) { return word.size() >= 3 && take_prefix(name, word); });
  return found == names.end() ? 0 : static_cast<unsigned>(found - names.begin()) + 1;
}

// Databases and spreadsheets give a date the time 00:00. Returns false if there is another time.
bool take_midnight(std::string_view& text) {
  const size_t colon = text.find(':');
  if (colon == kNowhere) return true;
  const size_t gap = text.find_last_not_of(kDigits, colon - 1);
  if (colon == 0 || gap == kNowhere || !has_any(" Tt", text.substr(gap, 1))) return false;
  std::string_view time = std::exchange(text, text.substr(0, gap)).substr(gap + 1);

  const bool is_twelve = take_prefix(time, "12:");
  take_while(time, [](char c) { return c == '0' || c == ':' || c == '.' || c == ' '; });
  if (!take_prefix(time, "am") && is_twelve) return false;
  (void)(take_prefix(time, "z") || take_prefix(time, "utc") || take_prefix(time, "gmt"));
  if (take_prefix(time, "+") || take_prefix(time, "-"))
    take_while(time, [](char c) { return is_digit(c) || c == ':'; });
  return time.empty();
}

struct Parts {
  std::vector<std::string_view> numbers;
  unsigned month = 0;  // If it is named.
};

std::optional<Parts> split(std::string_view text) {
  Parts parts;
  while (!text.empty()) {
    std::string_view rest = text;
    const std::string_view word = take_while(rest, is_letter);
    if (is_digit(text[0])) {
      parts.numbers.push_back(take_while(text, is_digit));
    } else if (const unsigned month = place_of(word, kMonths); month > 0 && parts.month == 0) {
      parts.month = month;
      text = rest;
    } else if (place_of(word, kWeekdays) > 0) {
      text = rest;
    } else if (std::ranges::none_of(kFillers, [&](auto one) { return take_prefix(text, one); })) {
      return std::nullopt;
    }
  }
  return parts;
}

unsigned value_of(std::string_view digits) { return std::stoul(std::string(digits)); }

}  // namespace

Fit spell_date(std::string_view text, Way way, std::string& out) {
  if (text.size() > kMostBytes) return Fit::no;
  if (text.size() == 10 && is_digits(text.substr(0, 8))) take_suffix(text, ".0");  // From pandas.
  std::optional<Parts> parts = take_midnight(text) ? split(text) : std::nullopt;
  if (!parts) return Fit::no;
  auto& [numbers, month] = *parts;
  if (numbers.size() == 1 && numbers[0].size() == 8) {
    const std::string_view all = numbers[0];
    numbers = {all.substr(0, 4), all.substr(4, 2), all.substr(6)};
  }
  if (numbers.size() != (month > 0 ? 2 : 3)) return Fit::no;

  // Into the order year, month, day.
  if (numbers[0].size() != 4) {
    std::ranges::reverse(numbers);
    if (month == 0 && way == Way::second) std::swap(numbers[1], numbers[2]);
  }
  const std::string_view year = numbers[0];
  if ((year.size() != 4 && year.size() != 2) || numbers[1].size() > 2 || numbers.back().size() > 2)
    return Fit::no;
  if (month == 0) month = value_of(numbers[1]);
  const unsigned day = value_of(numbers.back());
  if (!(std::chrono::year(static_cast<int>(value_of(year))) / month / day).ok()) return Fit::no;
  if (year.size() == 2) return Fit::lacks_century;

  out += year;
  for (const unsigned part : {month, day})
    out.append(part < 10 ? "-0" : "-").append(std::to_string(part));
  return Fit::yes;
}

}  // namespace halftree::items
