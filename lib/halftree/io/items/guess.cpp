#include "halftree/io/items/guess.hpp"

#include <functional>
#include <map>
#include <set>

#include "halftree/io/items/ascii.hpp"
#include "halftree/io/items/spelling.hpp"
#include "halftree/io/items/words.hpp"

namespace halftree::items {
namespace {

bool starts_markup(std::string_view text) {
  constexpr std::array<std::string_view, 10> kStarts = {
      "{\"", "[{", "[\"", "[[", "{\\rtf", "<?xml", "<!doctype", "<html", "<table", "<meta"};
  return text == "[" || text == "{" ||
         std::ranges::any_of(kStarts, [&](auto start) { return take_prefix(text, start); });
}

// Whether an address or a digest is among its words.
bool holds_item(std::string_view text) {
  const auto is_break = [](char c) { return has_any(" :;,|\"<>[]{}\\", {&c, 1}); };
  while (!text.empty()) {
    take_while(text, is_break);
    const Kind kind = kind_shown(take_while(text, std::not_fn(is_break)));
    if (kind == Kind::email || kind == Kind::digest) return true;
  }
  return false;
}

}  // namespace

Guess guess_kind(std::span<const std::string> cells, Kind expected, std::string_view region) {
  std::set<std::string> values;
  bool is_markup = false;
  for (std::string scratch; const std::string& cell : cells) {
    const std::string_view text = plain(cell, scratch);
    if (values.empty()) is_markup |= starts_markup(text);
    if (!is_missing(text) && !says_nothing(text) && !is_heading(text)) values.emplace(text);
  }
  if (values.empty()) return {expected, false};

  std::map<Kind, size_t> shown;
  for (const std::string& value : values) ++shown[kind_shown(value)];
  Guess guess;
  // Bare digits fit the first three too, so these come before `number`.
  for (const Kind kind :
       {Kind::digest, Kind::date, Kind::phone, Kind::email, Kind::number, Kind::name}) {
    if (kind != expected && 4 * shown[kind] < values.size()) continue;
    const auto fitting = static_cast<size_t>(std::ranges::count_if(
        values, [&](const std::string& value) { return fits(kind, value, region); }));
    if (2 * fitting <= values.size()) continue;
    // A heading that promises another kind is evidence too.
    const size_t allowed = expected == kind || expected == Kind::text ? 1 : 0;
    if (values.size() - fitting <= std::max(allowed, values.size() / 4)) return {kind};
    guess.near = kind;
  }

  const auto holders = static_cast<size_t>(std::ranges::count_if(values, [](const auto& value) {
    return kind_shown(value) == Kind::text && holds_item(value);
  }));
  guess.holds_more = is_markup || 2 * holders > values.size();
  return guess;
}

}  // namespace halftree::items
