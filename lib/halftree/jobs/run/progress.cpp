#include "halftree/jobs/run/progress.hpp"

namespace halftree::jobs {

Progress::Progress(std::string unit, const file::Output* data)
    : unit_(std::move(unit)),
      observer_(data != nullptr && data->is_terminal() ? nullptr : Scope::current().observer) {}

void Progress::advance(uint64_t units, double total) {
  Scope::check();
  done_ += static_cast<double>(units);
  if (observer_ == nullptr || Clock::now() < next_show_) return;
  next_show_ = Clock::now() + std::chrono::milliseconds(200);
  observer_->show(
      {{unit_, done_, total, std::chrono::duration<double>(Clock::now() - start_).count()}});
  is_shown_ = true;
}

void Progress::erase() {
  if (std::exchange(is_shown_, false)) observer_->show(std::nullopt);
}

}  // namespace halftree::jobs
