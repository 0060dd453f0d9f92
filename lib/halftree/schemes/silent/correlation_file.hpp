// One party's correlations, or its seed, in the file container. halftree-correlations(5) gives the
// bytes, and records.hpp writes them.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "halftree/io/file/container.hpp"
#include "halftree/schemes/silent/correlation.hpp"

namespace halftree::silent {

/// What a header says. Both halves of a pair say the same, but for the role.
struct Description {
  Type type;
  Role role;
  Security security;
  bool is_random_ot;  ///< COTs, hashed under the id, so that no Delta relates them.
  uint64_t count;
  Block id;
  uint16_t seed_version = 2;  ///< It picks the hash for random OTs at level 128.

  /// Throws BadInput unless the file holds correlations or a seed.
  static Description of(const file::ContainerReader& container);

  file::Header header() const;
  file::Header seed_header() const;

  size_t element_bytes() const;
  size_t record_bytes() const;
  bool has_delta() const { return role == Role::sender && !is_random_ot; }

  bool operator==(const Description&) const = default;
};

/// One column of the records, by the name that `export` has for it.
struct Part {
  std::string_view name;
  size_t offset;
  size_t bytes;  ///< 0 for one bit, the lowest of the byte at `offset`.
};

/// All but `delta`, which is no column.
std::vector<Part> parts_of(const Description& description);

/// Whatever is wrong with the file throws BadInput.
class CorrelationReader {
 public:
  /// Reads as far as Delta. `container` must outlive this.
  explicit CorrelationReader(file::ContainerReader& container);

  const Description& description() const { return description_; }

  /// Empty unless the description has one.
  Bytes delta() const { return delta_; }

  /// The next whole records, valid until the next call. Nothing at the checked end of the file.
  std::optional<Bytes> next();

 private:
  file::ContainerReader& container_;
  Description description_;
  SecretBytes delta_;
  uint64_t read_ = 0;
};

/// Of as many records of a sender as of its receiver, the number of the first that breaks the
/// relation, if any does. It needs both halves, so it is for tests.
std::optional<size_t> find_invalid_vartime(const Description& description, Bytes delta, Bytes sent,
                                           Bytes received);

}  // namespace halftree::silent
