// Sorts entries by tag in bounded memory: in runs, which go to disk once there are two, and one
// merge.
//
// Tags and seals are published, so they are not wiped, and time may depend on them.
#pragma once

#include <vector>

#include "halftree/file/spool.hpp"
#include "halftree/psi/entry.hpp"

namespace halftree::psi {

class EntrySorter {
 public:
  /// It holds about `memory_bytes`, and the entries beyond that in `overflow`. One without a label
  /// takes 16 bytes.
  EntrySorter(uint64_t memory_bytes, file::Spool overflow, bool has_labels = false);

  /// This too throws TwoLabels, if it sees them.
  void add(const Entry& entry);

  /// Gives each tag once, in ascending order, and throws TwoLabels. It may be called again, but
  /// `add` may not.
  EntrySource sorted();

 private:
  EntrySource held();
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

}  // namespace halftree::psi
