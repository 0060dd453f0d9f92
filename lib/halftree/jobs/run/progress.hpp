// Tells the observer how far long work has got, and ends that work if it is cancelled.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "halftree/core/base/scope.hpp"
#include "halftree/io/file/output.hpp"

namespace halftree::jobs {

class Progress {
 public:
  /// `unit` is a plural. Nothing is shown if `data`, which it would mix with, is a terminal.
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
  Observer* observer_;
  bool is_shown_ = false;
  double done_ = 0;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_show_ = start_ + std::chrono::seconds(1);
};

}  // namespace halftree::jobs
