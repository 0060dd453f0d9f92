// What signals do to a command.
#pragma once

#include "halftree/jobs/job.hpp"

namespace halftree::cli {

/// Those that end the process leave no unfinished file. One that is ignored, as under nohup, stays
/// so.
void handle_signals();

/// For a server that is loading its files. A reload waits, and a lost reader of its log stops no
/// query.
void hold_reloads();

/// From here on, SIGHUP, SIGINT and SIGTERM wait for `take_order`. Call it while there is one
/// thread, so that all inherit that.
void hold_orders();

/// Waits a second at most.
Observer::Order take_order();

}  // namespace halftree::cli
