// Each kind's usual spellings of a value, brought to one. Two parties' items match only if they are
// equal byte for byte afterwards, so these spellings are part of the file formats:
// halftree-kinds(7). Time depends on the text.
#pragma once

#include <string>
#include <string_view>

#include "halftree/io/items/rule.hpp"

namespace halftree::items {

/// The last three are of the kind, but their value cannot be known.
enum class Fit : uint8_t { no, yes, lacks_digits, lacks_century, lacks_region };

/// A date's day comes first, or its month. A number's decimal mark is a point, or a comma.
enum class Way : uint8_t { first, second };

/// A cell in NFC, without what is invisible or only looks like ASCII, and without the padding,
/// quotes and
/// ="..." that programs put round a value. It lies in `cell`, which is UTF-8, or in `scratch`.
std::string_view plain(std::string_view cell, std::string& scratch);

/// Appends the one spelling of `text`, which is plain, if the result is `yes`. `region` is that of
/// a national phone number, and may be empty. `kind` is not `text`.
Fit spell(Kind kind, std::string_view text, Way way, std::string_view region, std::string& out);

/// False if the way cannot matter to `spell`.
bool may_have_two_ways(Kind kind, std::string_view text);

/// Whether `text` is of the kind in either way, known or not.
bool fits(Kind kind, std::string_view text, std::string_view region = {});

/// The kind that `text` shows by itself, which is never `name`. Bare digits show a number.
Kind kind_shown(std::string_view text);

/// Whether `cell` can hardly be a heading: it shows a kind, has an @, or has digits and no letter.
bool is_value(std::string_view cell);

/// `spell`, for two of the kinds.
///@{
Fit spell_number(std::string_view text, Way way, std::string& out);
Fit spell_date(std::string_view text, Way way, std::string& out);
///@}

}  // namespace halftree::items
