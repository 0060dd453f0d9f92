// A bar with rate and time left, on the last line of a terminal.
#pragma once

#include "halftree/jobs/job.hpp"

namespace halftree::cli {

/// With no step, it erases the bar.
void draw_bar(const std::optional<Observer::Step>& step);

}  // namespace halftree::cli
