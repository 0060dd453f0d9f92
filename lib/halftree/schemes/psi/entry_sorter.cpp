#include "halftree/schemes/psi/entry_sorter.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace halftree::psi {
namespace {

constexpr size_t kLeastReadBytes = 1024;
constexpr size_t kMostReadBytes = size_t{1} << 20;

class Run {
 public:
  Run(const file::Spool& spool, uint64_t first, uint64_t end, size_t read_bytes, bool has_labels)
      : spool_(&spool),
        unread_(first),
        end_(end),
        read_bytes_(read_bytes),
        longest_(has_labels ? Entry::kLabelledHeadBytes + seal_bytes(kMaxLabelBytes)
                            : sizeof(Tag)) {}

  std::optional<Entry> operator()() {
    if (buffer_.size() - used_ < longest_ && unread_ < end_) refill();
    if (used_ == buffer_.size()) return std::nullopt;
    ByteReader reader(Bytes(buffer_).subspan(used_));
    const Entry entry = Entry::read(reader, longest_ > sizeof(Tag));
    used_ = buffer_.size() - reader.rest().size();
    return entry;
  }

 private:
  void refill() {
    unread_ -= buffer_.size() - std::exchange(used_, 0);
    buffer_.resize(std::min<uint64_t>(read_bytes_ + longest_, end_ - unread_));
    spool_->read(unread_, buffer_);
    unread_ += buffer_.size();
  }

  const file::Spool* spool_;
  uint64_t unread_;
  uint64_t end_;
  size_t read_bytes_;
  size_t longest_;
  std::vector<uint8_t> buffer_;
  size_t used_ = 0;
};

}  // namespace

// With a power of two, the last growth of `tags_` copies half of the bound, and so stays within it.
// The two vectors for labels grow at odd times, and get half as much.
EntrySorter::EntrySorter(uint64_t memory_bytes, file::Spool overflow, bool has_labels)
    : most_bytes_(std::bit_floor(std::max<uint64_t>(memory_bytes, 1)) / (has_labels ? 2 : 1)),
      has_labels_(has_labels),
      runs_(std::move(overflow)) {}

void EntrySorter::add(const Entry& entry) {
  const size_t held_bytes =
      tags_.size() * sizeof(Tag) + labelled_.size() + places_.size() * sizeof(places_[0]);
  if (held_bytes > 0 && held_bytes >= most_bytes_) spill();
  is_sorted_ = false;
  if (!has_labels_) return tags_.push_back(entry.tag);
  places_.emplace_back(entry.tag, labelled_.size());
  entry.write(labelled_);
}

Entry EntrySorter::held_at(size_t offset) const {
  ByteReader reader(Bytes(labelled_).subspan(offset));
  return Entry::read(reader, true);
}

EntrySource EntrySorter::held() {
  if (!std::exchange(is_sorted_, true)) {
    std::ranges::sort(tags_);
    std::ranges::sort(places_, [&](const auto& a, const auto& b) {
      return a.first != b.first ? a.first < b.first
                                : held_at(a.second).rank() < held_at(b.second).rank();
    });
  }
  return merged({[this, next = size_t{0}]() mutable -> std::optional<Entry> {
    if (next == tags_.size() + places_.size()) return std::nullopt;
    return has_labels_ ? held_at(places_[next++].second) : Entry{tags_[next++]};
  }});
}

void EntrySorter::spill() {
  std::vector<uint8_t> pending;
  for_each_entry(held(), [&](const Entry& entry) {
    entry.write(pending);
    if (pending.size() < kMostReadBytes) return;
    runs_.append(pending);
    pending.clear();
  });
  runs_.append(pending);
  run_ends_.push_back(runs_.size());
  tags_.clear();
  labelled_.clear();
  places_.clear();
}

EntrySource EntrySorter::sorted() {
  if (run_ends_.empty()) return held();
  if (!tags_.empty() || !places_.empty()) spill();
  tags_.shrink_to_fit();
  labelled_.shrink_to_fit();
  places_.shrink_to_fit();

  const size_t read_bytes =
      std::clamp(most_bytes_ / run_ends_.size(), kLeastReadBytes, kMostReadBytes);
  std::vector<EntrySource> runs;
  runs.reserve(run_ends_.size());
  for (uint64_t first = 0; const uint64_t end : run_ends_)
    runs.emplace_back(Run(runs_, std::exchange(first, end), end, read_bytes, has_labels_));
  return merged(std::move(runs));
}

}  // namespace halftree::psi
