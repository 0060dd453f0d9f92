#include "halftree/jobs/keys/key_jobs.hpp"

#include <algorithm>

namespace halftree::jobs {

bool KeyJobs::claim(KeyJob& job) {
  if (!keys_) {
    keys_ = source_.take(most_keys_);
    if (pairwise_ != nullptr) pair_up(job);
    if (!keys_) return false;
    tags_.resize(keys_->size());
    answer_.add_keys(*keys_, job.pairwise, source_.positions(), tags_);
    keys_seen_ += keys_->size();
    offset_ = 0;
  }
  const MutableBytes copy = job.storage.room(keys_->bytes.size());
  copy_bytes(copy.data(), keys_->bytes);
  job.keys = {keys_->parameters, copy, keys_->multi};
  job.tags = tags_;
  job.offset = offset_;
  job.count = points_.slice_at(offset_, most_points_);
  offset_ += job.count;
  job.is_last = offset_ == points_.size();
  if (job.is_last) keys_.reset();

  // A pipe does not say how many keys it has. Where each takes long, go by those seen so far.
  const double seen = points_.size() >> 28 != 0 ? static_cast<double>(keys_seen_) : 0;
  job.expected_total =
      std::max(source_.estimated_count(), seen) * static_cast<double>(points_.size());
  return true;
}

// Gives each key a point, and leaves for later the keys whose points have not arrived.
void KeyJobs::pair_up(KeyJob& job) {
  job.pairwise.clear();
  while (job.pairwise.size() < (keys_ ? keys_->size() : 1)) {
    const std::optional<Index> point =
        pairwise_->next(job.pairwise.empty() ? items::Wait::yes : items::Wait::no);
    if (!point) break;
    job.pairwise.push_back(*point);
  }
  if (keys_.has_value() == job.pairwise.empty()) {
    throw BadInput(pairwise_->name(), ": it has ", keys_ ? "fewer" : "more",
                   " points than there are keys (", keys_seen_,
                   " were paired); `pairwise` takes one for each key");
  }
  if (!keys_) return;
  source_.put_back(keys_->size() - job.pairwise.size());
  keys_ = keys_->slice(0, job.pairwise.size());
}

}  // namespace halftree::jobs
