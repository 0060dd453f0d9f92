// The three formats of a stream of group elements.
#pragma once

#include <cstdint>
#include <string_view>

#include "halftree/jobs/run/arguments.hpp"

namespace halftree::jobs {

enum class Format : uint8_t { text, raw, npy };

inline Option value_format_option() { return {"format", "FORMAT", "text, raw or npy", 0, "text"}; }

inline Format format_from(const Arguments& arguments, std::string_view option) {
  return arguments.choice<Format>(
      option, {{"text", Format::text}, {"raw", Format::raw}, {"npy", Format::npy}});
}

/// Shares have one more, `binary`, which is `raw` between stamps.
inline Format share_format_from(const Arguments& arguments) {
  return arguments.choice<Format>("format", {{"text", Format::text},
                                             {"binary", Format::raw},
                                             {"raw", Format::raw},
                                             {"npy", Format::npy}});
}

}  // namespace halftree::jobs
