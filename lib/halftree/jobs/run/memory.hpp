// The resident memory of this process.
#pragma once

#include <cstdint>

namespace halftree::cli {

/// The most that it has held.
uint64_t peak_memory_bytes();

/// Starts the peak again from what is held now, where the system allows.
void reset_peak_memory();

/// Makes the allocator return large blocks at once, and keep few pools of small ones. Otherwise
/// each thread's pool keeps the most that it has ever held.
void hoard_no_memory();

/// Returns to the system what the allocator holds unused.
void release_free_memory();

}  // namespace halftree::cli
