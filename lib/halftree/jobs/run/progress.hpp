// A bar with rate and time left. It shows only on a terminal, and only once work has taken a
// second.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "halftree/file/output.hpp"

namespace halftree::cli {

class Progress {
 public:
  /// `unit` is a plural. There is no bar if `data`, which it would mix with, is a terminal.
  Progress(std::string unit, const file::Output* data);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { erase(); }

  /// Counts `units` more, out of about `total` in all, or 0 if that is unknown. One thread at a
  /// time.
  void advance(uint64_t units, double total);

  /// The same, where that makes about `fraction` of all, or 0 if that is unknown.
  void advance_to_fraction(uint64_t units, double fraction) {
    advance(units, fraction > 0 ? (done_ + static_cast<double>(units)) / fraction : 0);
  }

  void erase();

 private:
  using Clock = std::chrono::steady_clock;

  std::string unit_;
  bool enabled_;
  bool drawn_ = false;
  double done_ = 0;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_draw_ = start_ + std::chrono::seconds(1);
};

}  // namespace halftree::cli
