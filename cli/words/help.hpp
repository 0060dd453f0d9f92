// What --help prints.
#pragma once

#include "words/flags.hpp"

namespace halftree::cli {

std::string overview(std::span<const jobs::Job> all);
std::string help_for(std::span<const jobs::Job> all, const jobs::Job& job);

}  // namespace halftree::cli
