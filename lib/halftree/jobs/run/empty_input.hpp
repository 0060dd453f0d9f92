// An input with nothing in it is most often the trace of a failed export.
#pragma once

#include <filesystem>

#include "halftree/jobs/run/call.hpp"

namespace halftree::jobs {

inline Option allow_empty_option() {
  return {"allow-empty", "", "Go on even if the input has nothing in it"};
}

/// Refuses an input, of which `lack` says what it has none of, unless the user has allowed that.
inline void refuse_empty(const Arguments& arguments, const std::string& lack) {
  if (!arguments.has("allow-empty"))
    throw BadInput(lack, "; did the step that makes it fail? If not, give `allow-empty`");
}

/// The same for a filter, whose output is then as plainly empty. Only what it would replace is
/// lost.
inline void refuse_emptying(const Arguments& arguments, const std::string& lack,
                            const file::Output& output) {
  std::error_code missing;
  if (!std::filesystem::is_empty(output.target(), missing) && !missing)
    refuse_empty(arguments, concat(lack, ", so ", output.name(), " is kept as it was"));
}

}  // namespace halftree::jobs
