// Telephone numbers in the form of E.164, by the numbering plans of libphonenumber 9.0.33.
//
// A number need only have a length that its country uses, so ranges newer than the plans work. The
// assigned ranges decide only between two readings, and for a length that local numbers also have:
// without their area codes, those of different towns would meet.
//
// The plans are loaded at the first call. Any thread may call.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace halftree::items {

/// Whether this ISO 3166 alpha-2 code, in upper case, has a numbering plan.
bool is_region(std::string_view region);

/// "+", the country code and the national number, or nothing if `dialled` can be no number. That is
/// digits, perhaps after a "+". Without one they are read as dialled in `region`, and failing that
/// as having lost it. `region` may be empty, and then only 00 stands for the "+".
/// A result gives itself, in every region.
std::optional<std::string> to_e164(std::string_view dialled, std::string_view region);

}  // namespace halftree::items
