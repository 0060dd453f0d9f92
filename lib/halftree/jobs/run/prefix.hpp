// `out` PREFIX, for the commands that write two files.
#pragma once

#include <string>

#include "halftree/core/base/error.hpp"

namespace halftree::jobs {

/// The name of one of those files. /dev/null takes both. Throws BadInput.
inline std::string with_prefix(const std::string& prefix, const std::string& ending) {
  if (prefix == "-") throw BadInput("`out` is the start of two files' names, so it cannot be -");
  if (prefix.ends_with('/'))
    throw BadInput("`out` takes the start of two names, as in ", prefix, "key");
  return prefix == "/dev/null" ? prefix : prefix + ending;
}

}  // namespace halftree::jobs
