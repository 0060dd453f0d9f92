// Sorts entries by rank in bounded memory: in runs, which go to disk once there are two, and one
// merge.
//
// Tags, seals and wrapped keys are no secrets, so they are not wiped, and time may depend on them.
#pragma once

#include <vector>

#include "halftree/io/file/spool.hpp"
#include "halftree/schemes/psi/entry.hpp"

namespace halftree::psi {

class EntrySorter {
 public:
  /// It holds about `memory_bytes`, and the entries beyond that in `overflow`. One without a label
  /// takes 16 bytes.
  EntrySorter(uint64_t memory_bytes, file::Spool overflow, bool has_labels = false);

  bool has_labels() const { return has_labels_; }

  void add(const Entry& entry);

  /// Gives each rank once, in ascending order. It may be called again, but `add` may not.
  EntrySource sorted();

 private:
  EntrySource held();
  Entry held_at(size_t offset) const;
  void spill();

  size_t most_bytes_;
  bool has_labels_;
  bool is_sorted_ = true;

  // Entries without labels are their tags. The others lie in `labelled_`, at their `places_`.
  std::vector<Tag> tags_;
  std::vector<uint8_t> labelled_;
  std::vector<std::pair<Tag, size_t>> places_;

  file::Spool runs_;
  std::vector<uint64_t> run_ends_;
};

/// What all the sorters of one task may use.
struct SortRoom {
  uint64_t memory_bytes = uint64_t{256} << 20;
  std::optional<std::string> folder{};  ///< If not $TMPDIR.

  /// One of `sorters`.
  EntrySorter sorter(bool has_labels, unsigned sorters = 1) const {
    return {memory_bytes / sorters, folder ? file::Spool::in_folder(*folder) : file::Spool(),
            has_labels};
  }
};

}  // namespace halftree::psi
