// What psi-encode, psi-merge and psi-update share: their options, and the way from a set's rows to
// sorted entries.
#pragma once

#include "halftree/jobs/run/empty_input.hpp"
#include "halftree/jobs/sets/set_options.hpp"
#include "halftree/schemes/psi/entry_sorter.hpp"
#include "halftree/schemes/psi/part.hpp"
#include "halftree/schemes/psi/tagging.hpp"

namespace halftree::jobs {

/// `serial`, `capacity` and `label-width`.
Options choice_options();
psi::Choices choices_from(const Arguments& arguments);

/// `output`, under `force` and `allow-empty`.
psi::Destination destination_of(const Arguments& arguments, const file::Output& output);

/// `memory` and `temp-dir`.
Options sorter_options();
psi::SortRoom room_from(const Arguments& arguments);

/// Reads a set, and sorts the entries of its rows.
class SetEncoder {
 public:
  /// With a `label_column`, no label may be longer than `most_label_bytes`. Without one, a sorter
  /// for labels gets empty ones.
  SetEncoder(const Call& call, const file::Source& source, psi::EntrySorter sorter,
             const std::optional<std::string>& label_column, uint64_t most_label_bytes);

  SetReader& set() { return set_; }

  /// Is shown each row, and says whether to take it.
  using Filter = std::function<bool(const SetReader::Row&)>;

  /// The set must have its rule.
  void run(const psi::SecretKey& key, psi::Journal* journal = nullptr,
           const Filter& takes = nullptr);

  /// These are good after `run`.
  ///@{
  psi::EntrySource sorted() { return sorter_.sorted(); }
  uint64_t taken() const { return taken_; }
  std::optional<uint32_t> longest_label() const { return longest_label_; }
  ///@}

 private:
  unsigned threads_;
  SetReader set_;
  psi::EntrySorter sorter_;
  uint64_t most_label_bytes_;
  uint64_t taken_ = 0;
  std::optional<uint32_t> longest_label_;
};

}  // namespace halftree::jobs
