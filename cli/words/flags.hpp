// How a command line spells the options of jobs.
#pragma once

#include <span>

#include "halftree/jobs/job.hpp"

namespace halftree::cli {

/// Those that every command has: the jobs', and how much it says.
jobs::Options common_options();

/// Such as --bits, or KEYS if it is positional.
std::string flag_of(const jobs::Option& option);

/// Spells each `option` of a message as a flag.
class Speller {
 public:
  /// `job` comes first where two have an option of one name. It may be null.
  Speller(std::span<const jobs::Job> all, const jobs::Job* job);

  std::string operator()(std::string_view message) const;

 private:
  std::map<std::string, std::string, std::less<>> flags_;
};

}  // namespace halftree::cli
