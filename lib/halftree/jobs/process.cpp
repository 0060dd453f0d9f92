#include "halftree/jobs/process.hpp"

#include <malloc.h>
#include <sys/resource.h>

#include <fstream>
#include <string>

#include "halftree/core/kernel/dispatch.hpp"
#include "halftree/io/file/armor.hpp"
#include "halftree/io/file/undo.hpp"

namespace halftree::jobs {

const char* version() { return HALFTREE_VERSION; }

std::string version_text() {
  return concat(HALFTREE_VERSION " (back end: ", kernel::active().name, ")");
}

bool is_key_text(std::string_view word) { return word.starts_with(file::kArmorPrefix); }

void undo_unfinished_files() noexcept { file::Undo::run_all(); }

void allow_many_files() {
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
}

uint64_t peak_memory_bytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (uint64_t kibibytes = 0; word == "VmHWM:" && status >> kibibytes) return kibibytes << 10;
  }
  // Second best, as it counts what the parent held before this program was run.
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<uint64_t>(usage.ru_maxrss) << 10;
}

void reset_peak_memory() {
  release_free_memory();
  std::ofstream("/proc/self/clear_refs") << "5";
}

void hoard_no_memory() {
#if defined(__GLIBC__)
  mallopt(M_MMAP_THRESHOLD, 128 << 10);  // Once it is set, it no longer rises.
  mallopt(M_ARENA_MAX, 4);
#endif
}

void release_free_memory() {
#if defined(__GLIBC__)
  (void)malloc_trim(0);  // It says only whether there was anything to release.
#endif
}

}  // namespace halftree::jobs
