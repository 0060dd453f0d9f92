// What a stream of shares says about itself, so that halves that do not belong together are not
// added. One stamp opens the shares, and another closes them. Each is a line of text that starts
// with '#', whatever the shares' format; halftree-formats(5) gives its fields.
//
// A stamp catches accidents. A party that lies can write what it likes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "halftree/core/arith/group.hpp"

namespace halftree::jobs {

struct Stamp {
  static constexpr std::string_view kPrefix = "# halftree shares ";
  static constexpr size_t kMaxBytes = 256;

  unsigned party = 0;                 ///< The first key's.
  std::optional<arith::Group> group;  ///< None for the bytes of records.
  bool is_binary = false;             ///< Whether the shares are not text.
  uint64_t mask = 0;                  ///< From the mask key's id, or 0.
  uint64_t keys = 0;                  ///< A digest of the pairs so far.
  uint64_t points = 0;                ///< A digest of what they were evaluated at, and how.
  std::optional<uint64_t> count{};    ///< In a closing stamp: the values since the opening one.

  /// From a line without its end. Throws BadInput unless `line` would give exactly that.
  static Stamp parse(std::string_view line);
  std::string line() const;
};

/// Throws CheckFailed, with the cause, unless these stand on the two halves of one result.
void require_pair(const Stamp& first, const Stamp& second);

}  // namespace halftree::jobs
