// For the commands that hold a file open for each client or part.
#pragma once

#include <sys/resource.h>

namespace halftree::cli {

/// Raises the limit on open files as far as the system lets it.
inline void allow_many_files() {
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
}

}  // namespace halftree::cli
