// The public parameters of a key for many points or intervals, and where its parts lie. The schemes
// are those of "Improved Constructions for Distributed Multi-Point Functions".
//
// Every scheme stops its trees early, at the leaves of the wide layout (shape.hpp).
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "halftree/core/base/secret.hpp"
#include "halftree/schemes/fss/shape.hpp"

namespace halftree::fss {

/// The values are those in files.
enum class Scheme : uint8_t {
  sum = 0,         ///< A DPF for each point, or a DCF for each end of an interval.
  big_state = 1,   ///< One tree, in which a node has a sign bit for each point (Figure 2).
  okvs = 2,        ///< One tree, whose corrections are looked up by node (Figure 3).
  batch_code = 3,  ///< A DPF for each bucket of a cuckoo table. It has no intervals.
};

std::string_view name_of(Scheme scheme);

class MultiShape {
 public:
  static constexpr uint32_t kMaxPoints = uint32_t{1} << 20;
  static constexpr size_t kMaxKeyBytes = size_t{1} << 31;

  /// `function` is `point` for points, and `comparison` for intervals. `most` is how many there can
  /// be, from 1. Throws BadInput if the key would be absurd, and names a remedy.
  MultiShape(Function function, Scheme scheme, unsigned bits, const arith::Group& group,
             uint32_t most, uint16_t version = kKeyVersion);

  /// The fastest to evaluate: over the whole domain if that can be expanded, and otherwise at
  /// points.
  static Scheme best_scheme(Function function, unsigned bits, uint32_t most);

  /// What keys for `count` lines are made to hold, so that they show it only roughly: the next
  /// number of three significant bits, which is less than a quarter more.
  static uint32_t rounded(uint32_t count);

  /// The shape of a key for one point or comparison, which has the same leaves.
  const Shape& single() const { return single_; }
  const arith::Group& group() const { return single_.group(); }
  bool has_intervals() const { return single_.is_comparison(); }
  unsigned depth() const { return single_.depth(); }
  size_t leaf_bytes() const { return group().vector_bytes(single_.slots()); }

  Scheme scheme() const { return scheme_; }
  uint32_t most() const { return most_; }
  /// An interval is two steps.
  size_t points() const { return has_intervals() ? 2 * size_t{most_} : most_; }
  size_t key_bytes() const { return key_bytes_; }

  /// The two schemes of one tree. A key is its root's seed, and then the tables of each level: one
  /// of words, and for intervals one of values. The leaves have one of rows.
  ///@{
  size_t sign_bytes() const { return scheme_ == Scheme::big_state ? ceil_div(points(), 8) : 1; }
  size_t word_bytes() const { return sizeof(Block) + 2 * sign_bytes(); }
  size_t rows(unsigned level) const;
  /// Whether the OKVS of this level is a plain table, with a row for each node.
  bool is_dense(unsigned level) const { return level < 32 && rows(level) == size_t{1} << level; }
  size_t table_offset(unsigned level) const { return offsets_[level]; }
  size_t value_offset(unsigned level) const { return offsets_[level] + rows(level) * word_bytes(); }
  ///@}

  /// The batch code. A key is its three tables' buckets, each a root, a word for each level, and a
  /// row.
  ///@{
  static constexpr size_t kTables = 3;
  unsigned bucket_bits() const;
  unsigned bucket_depth() const { return depth() - bucket_bits(); }
  size_t bucket_row_offset() const { return Shape::word_offset(bucket_depth()); }
  size_t bucket_bytes() const { return bucket_row_offset() + leaf_bytes(); }
  ///@}

  /// Throws BadInput unless every element in `key` is in the group.
  void require_elements(Bytes key) const;

  bool operator==(const MultiShape&) const = default;

 private:
  Shape single_;
  Scheme scheme_;
  uint32_t most_;
  size_t key_bytes_ = 0;
  std::vector<size_t> offsets_;
};

/// One party's key.
struct MultiKey {
  /// How far past a key its evaluation may read.
  static constexpr size_t kOverrun = 32;

  MultiShape shape;
  unsigned party;
  Block hash_key;       ///< S, from which its salts, bands and permutations come.
  SecretBytes storage;  ///< The key, and then kOverrun bytes.

  /// If its points are hashed keywords: the byte of their items::Form.
  std::optional<uint8_t> keywords{};

  /// A key of zeros, to be filled in.
  static MultiKey blank(const MultiShape& shape, unsigned party) {
    return {shape, party, {}, SecretBytes(shape.key_bytes() + kOverrun)};
  }

  Bytes bytes() const { return Bytes(storage).first(shape.key_bytes()); }
};

}  // namespace halftree::fss
