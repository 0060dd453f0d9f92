// The server's own items, turned into entries: the offline step of the paper's Figure 5.
//
// One exponent for a known item would give away the key, so all that touches the key is constant
// time. Only the lengths of items and labels show.
#pragma once

#include <string_view>

#include "halftree/schemes/psi/entry.hpp"
#include "halftree/schemes/psi/journal.hpp"

namespace halftree::psi {

struct Item {
  std::string_view text;
  std::string_view label{};  ///< At most kMaxLabelBytes.
};

/// Gives the next item, which is valid until the next call.
using ItemSource = std::function<std::optional<Item>()>;

struct Tagging {
  const SecretKey& key;
  bool has_labels = false;
  unsigned threads = 1;
  Journal* journal = nullptr;  ///< If set, work is taken from it, and new work is kept there.
};

/// Gives `sink` an entry for each item, in their order. Each callback runs on one thread at a time.
/// Returns how many came from the journal.
uint64_t tag_items(const Tagging& tagging, const ItemSource& source, const EntryVisit& sink);

}  // namespace halftree::psi
