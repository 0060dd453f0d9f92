// One shard's entries, sorted and with whole tags, for a merge. halftree-encodings(5) gives the
// bytes. A part is not signed: it stays with the server.
#pragma once

#include "halftree/psi/entry.hpp"
#include "halftree/psi/manifest.hpp"

namespace halftree::psi {

inline constexpr uint32_t kMaxShards = 4096;

/// What a user may choose for an encoding, and what otherwise follows from its set.
struct Choices {
  std::optional<uint64_t> serial;
  std::optional<uint64_t> capacity;
  std::optional<uint64_t> label_width;

  bool operator==(const Choices&) const = default;
};

/// What a part's header says.
struct Part {
  Block key_id;
  uint32_t shard = 0;
  uint32_t shards = 1;
  ItemRule rule;
  std::optional<uint32_t> longest_label;  ///< If it has labels.
  /// Of the whole input, if this is a slice of one. Otherwise the part had an input of its own.
  std::optional<crypto::Digest> input;
  Choices choices;

  /// Throws BadInput.
  static Part of(const file::ContainerReader& container);

  /// What keeps the two from being parts of one encoding, if anything does.
  std::optional<std::string_view> conflict_with(const Part& other) const;
};

/// Returns the number of entries.
uint64_t write_part(file::Sink& sink, const Part& part, const EntrySource& sorted);

/// The entries of a part, each checked. It throws BadInput. `container` must outlive it.
EntrySource entries_of(file::ContainerReader& container);

}  // namespace halftree::psi
