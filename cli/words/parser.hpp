// From the words of a command line to a job and its values, through CLI11.
#pragma once

#include "words/flags.hpp"

namespace halftree::cli {

/// Every job, and bench.
std::vector<jobs::Job> every_command();

struct CommandLine {
  const jobs::Job* job = nullptr;  ///< If there is none, print `text`.
  jobs::Given given{};
  Observer::Level least = Observer::Level::note;  ///< Of the messages that are wanted.
  std::string text{};
};

/// `words` follow the program's name. Throws BadInput.
CommandLine parse_command_line(std::span<const jobs::Job> all, std::vector<std::string> words);

}  // namespace halftree::cli
