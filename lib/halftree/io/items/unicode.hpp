// The Unicode algorithms that normalisations are made of, over utf8proc's tables. Each takes time
// that is close to linear, whatever the text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace halftree::items {

/// `text` without the White_Space, U+200B, U+2060 and U+FEFF at its ends.
std::string_view trimmed(std::string_view text);

using CodePoints = std::vector<int32_t>;

/// `text` must be UTF-8.
CodePoints code_points_of(std::string_view text);

void append_code_points(const CodePoints& codes, std::string& text);

/// To Normalization Form D.
void decompose(CodePoints& codes);

/// From Normalization Form D to C.
void compose(CodePoints& codes);

/// Full case folding: the mappings of status C and F.
void fold_case(CodePoints& codes);

/// Simple lower case, which keeps apart what folding joins, such as "ß" and "ss".
void lower_case(CodePoints& codes);

/// Drops what is invisible, and gives ASCII for what only looks like it: full-width forms, spaces,
/// dashes, the curly apostrophe, and the digits of any script.
void simplify(CodePoints& codes);

/// Turns decimal digits into ASCII, and drops all else.
void keep_digits(CodePoints& codes);

}  // namespace halftree::items
