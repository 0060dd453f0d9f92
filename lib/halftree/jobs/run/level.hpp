// The security level, for the commands that have more than one.
#pragma once

#include "halftree/jobs/run/link.hpp"

namespace halftree::jobs {

inline Option level_option() {
  return {"level", "BITS", "The security level: 128, 192 or 256", 0, "128"};
}

/// It refuses a base OT that falls short of the level.
inline unsigned level_from(const Arguments& arguments) {
  const auto level =
      arguments.choice<unsigned>("level", {{"128", 128}, {"192", 192}, {"256", 256}});
  if (level > 128 && arguments.declares("base-ot") &&
      base_ot_from(arguments) == ot::BaseOt::classical) {
    throw BadInput("`base-ot` classical gives only level 128; use `base-ot` pq");
  }
  return level;
}

}  // namespace halftree::jobs
