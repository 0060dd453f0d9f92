// The kind that a column plainly has, by its heading and its first cells.
#pragma once

#include <span>
#include <string>

#include "halftree/io/items/rule.hpp"

namespace halftree::items {

struct Guess {
  Kind kind = Kind::text;
  bool is_shown = true;  ///< Whether any cell had a value.
  /// For text: a kind that most cells have, but too few to be plain.
  Kind near = Kind::text;
  /// For text: whether the cells seem to be records or markup, with the items inside them.
  bool holds_more = false;
};

/// `expected` is what the heading or a flag promises. `region` may be empty.
Guess guess_kind(std::span<const std::string> cells, Kind expected, std::string_view region);

}  // namespace halftree::items
