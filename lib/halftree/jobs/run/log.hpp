// What a job says to the observer of its scope.
#pragma once

#include "halftree/core/base/scope.hpp"

namespace halftree::jobs::log {

using Level = Observer::Level;

inline void write(Level level, std::string_view message) {
  if (Observer* const observer = Scope::current().observer) observer->say(level, message);
}

template <class... Parts>
void detail(const Parts&... parts) {
  write(Level::detail, concat(parts...));
}

template <class... Parts>
void note(const Parts&... parts) {
  write(Level::note, concat(parts...));
}

template <class... Parts>
void warn(const Parts&... parts) {
  write(Level::warning, concat(parts...));
}

}  // namespace halftree::jobs::log
