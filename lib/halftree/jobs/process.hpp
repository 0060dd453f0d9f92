// What concerns a whole process, and so is for the program that owns one.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace halftree::jobs {

/// Such as "1.2.3".
const char* version();

/// Such as "1.2.3 (back end: vaes)".
std::string version_text();

/// Whether `word` starts as a key does in text.
bool is_key_text(std::string_view word);

/// Removes the files that jobs have not finished. It is async-signal-safe, and the process must
/// then end.
void undo_unfinished_files() noexcept;

/// Raises the limit on open files as far as the system lets it, for many clients or parts.
void allow_many_files();

/// The most resident memory that it has held.
uint64_t peak_memory_bytes();

/// Starts the peak again from what is held now, where the system allows.
void reset_peak_memory();

/// Makes the allocator return large blocks at once, and keep few pools of small ones. Otherwise
/// each thread's pool keeps the most that it has ever held.
void hoard_no_memory();

/// Returns to the system what the allocator holds unused.
void release_free_memory();

}  // namespace halftree::jobs
