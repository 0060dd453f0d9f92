// Small steps of parsing, for text whose syntax is ASCII. None depends on the locale.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

namespace halftree::items {

inline constexpr size_t kNowhere = std::string_view::npos;
inline constexpr std::string_view kDigits = "0123456789";

constexpr char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c | 0x20) : c; }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return lower(c) >= 'a' && lower(c) <= 'z'; }
constexpr bool is_beyond_ascii(char c) { return (c & 0x80) != 0; }

/// True of empty text.
inline bool is_digits(std::string_view text) { return std::ranges::all_of(text, is_digit); }

inline bool has_any(std::string_view text, std::string_view characters) {
  return text.find_first_of(characters) != kNowhere;
}

inline bool equal_but_for_case(std::string_view one, std::string_view other) {
  return std::ranges::equal(one, other, {}, lower, lower);
}

/// These take an affix off `text`, in either case, and say whether it was there.
///@{
inline bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!equal_but_for_case(text.substr(0, prefix.size()), prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}
inline bool take_suffix(std::string_view& text, std::string_view suffix) {
  if (text.size() < suffix.size()) return false;
  if (!equal_but_for_case(text.substr(text.size() - suffix.size()), suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}
inline bool take_around(std::string_view& text, std::string_view open, std::string_view close) {
  std::string_view inside = text;
  if (!take_prefix(inside, open) || !take_suffix(inside, close)) return false;
  text = inside;
  return true;
}
///@}

/// Takes the characters that pass `test` off the front of `text`, and returns them.
template <class Test>
std::string_view take_while(std::string_view& text, Test test) {
  const std::string_view taken(text.begin(), std::ranges::find_if_not(text, test));
  text.remove_prefix(taken.size());
  return taken;
}

}  // namespace halftree::items
