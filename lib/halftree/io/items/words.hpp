// The words that stand in a column and are not its items: headings, and marks of a missing value.
#pragma once

#include <string_view>

#include "halftree/io/items/rule.hpp"

namespace halftree::items {

/// Whether `cell` has text, but no digit and no @.
bool is_word(std::string_view cell);

/// Whether `cell` is a usual heading, such as "E-mail" or "user_id", and seldom anything else.
bool is_heading(std::string_view cell);

/// What a heading promises: `phone`, `date`, `name`, `email`, or else `text`.
Kind kind_under(std::string_view heading);

/// Whether `text`, which is trimmed, is how programs write that there is no value.
bool is_missing(std::string_view text);

/// The same for how people write it, where it cannot be meant as text. Some such words are names.
bool says_nothing(std::string_view text, Kind kind = Kind::text);

}  // namespace halftree::items
