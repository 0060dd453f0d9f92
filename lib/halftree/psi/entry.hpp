// What an encoding holds for one item, on its way there: through the sorter, a journal or a part.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>

#include "halftree/psi/keys.hpp"

namespace halftree::psi {

/// A view, which is valid until its source is next used.
struct Entry {
  static constexpr size_t kLabelledHeadBytes = sizeof(Tag) + sizeof(uint64_t) + sizeof(uint16_t);

  Tag tag;
  uint64_t line = 0;  ///< With labels: where the item stood, for errors.
  Bytes seal{};       ///< With labels: its own, not yet padded. Otherwise empty.

  /// As in a part. `read` throws BadInput.
  ///@{
  static Entry read(ByteReader& reader, bool has_labels);
  void write(std::vector<uint8_t>& bytes) const;
  ///@}
};

using EntrySource = std::function<std::optional<Entry>()>;
using EntryVisit = std::function<void(const Entry&)>;

/// One item came with two different labels, on these lines of these sources.
struct TwoLabels : BadInput {
  TwoLabels(std::array<size_t, 2> from, std::array<uint64_t, 2> at)
      : BadInput("lines ", at[0], " and ", at[1],
                 " give one item two different labels; keep one of them"),
        sources(from),
        lines(at) {}

  std::array<size_t, 2> sources;
  std::array<uint64_t, 2> lines;
};

/// Joins sources whose tags do not descend, and gives each tag once. It throws TwoLabels.
EntrySource merged(std::vector<EntrySource> sources);

/// Gives `visit` all that `source` has.
inline void for_each_entry(const EntrySource& source, const EntryVisit& visit) {
  while (const std::optional<Entry> entry = source()) visit(*entry);
}

}  // namespace halftree::psi
