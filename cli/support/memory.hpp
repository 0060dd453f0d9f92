// The resident memory of this process.
#pragma once

#include <cstdint>

namespace halftree::cli {

/// The most that it has held.
uint64_t peak_memory_bytes();

/// Starts the peak again from what is held now, where the system allows.
void reset_peak_memory();

}  // namespace halftree::cli
