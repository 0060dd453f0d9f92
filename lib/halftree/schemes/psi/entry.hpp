// What an encoding holds for one item and label, on its way there: through the sorter, a journal or
// a part. All of an item's entries have its tag until spread.hpp parts them.
#pragma once

#include <functional>
#include <optional>

#include "halftree/schemes/psi/label.hpp"

namespace halftree::psi {

/// Where an entry sorts: by its tag, and among an item's labels by a hash that no encoding shows.
/// If it were by their nonces, a low nonce would tell of an item with many labels.
struct Rank {
  Tag tag;
  LabelKey wrapped_key;
  Block nonce;  ///< Sealing is deterministic, so it stands for the label.

  bool operator==(const Rank&) const = default;
  bool operator<(const Rank& other) const;
};

/// A view, which is valid until its source is next used.
struct Entry {
  static constexpr size_t kLabelledHeadBytes = sizeof(Tag) + sizeof(LabelKey) + sizeof(uint16_t);

  Tag tag;
  Bytes seal{};            ///< With labels: its own, not yet padded. Otherwise empty.
  LabelKey wrapped_key{};  ///< With labels: that of the seal.

  Block nonce() const { return seal.empty() ? Block{} : load<Block>(seal.data()); }
  Rank rank() const { return {tag, wrapped_key, nonce()}; }

  /// As in a part. One of format version 1 has no key. `read` throws BadInput.
  ///@{
  static Entry read(ByteReader& reader, bool has_labels, bool is_version_1 = false);
  void write(std::vector<uint8_t>& bytes) const;
  ///@}
};

using EntrySource = std::function<std::optional<Entry>()>;
using EntryVisit = std::function<void(const Entry&)>;

/// Gives the same entries each time, in ascending order of rank.
using EntryPass = std::function<EntrySource()>;

/// Joins sources whose ranks do not descend, and gives each rank once.
EntrySource merged(std::vector<EntrySource> sources);

/// Gives `visit` all that `source` has.
inline void for_each_entry(const EntrySource& source, const EntryVisit& visit) {
  while (const std::optional<Entry> entry = source()) visit(*entry);
}

}  // namespace halftree::psi
