// What this process holds: resident memory, and open files.
#pragma once

#include <cstdint>

namespace halftree::cli {

/// The most that it has held.
uint64_t peak_memory_bytes();

/// Starts the peak again from what is held now, where the system allows.
void reset_peak_memory();

/// Raises the limit on open files as far as the system lets it.
void allow_many_files();

}  // namespace halftree::cli
