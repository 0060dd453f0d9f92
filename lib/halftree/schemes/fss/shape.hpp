// The public parameters of a DPF or DCF key, and where its parts lie.
//
// A key is a shared pcGGM tree: "Half-Tree", Figures 8 and 9. Off the path to alpha, the parties'
// nodes are equal. On it they differ by an offset whose lsb is 1, so exactly one of them has its
// control bit, the lsb, set. That party adds a correction word, and so the sum can be anything.
//
// `narrow` is the figures: a leaf for each point. `wide` stops the tree early, and stretches each
// last node into a row of slots, so a block of output costs 9/8 of a hash in place of 3/2.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "halftree/core/arith/group.hpp"
#include "halftree/core/base/block.hpp"
#include "halftree/core/crypto/ccr_hash.hpp"

namespace halftree::fss {

enum class Function : uint8_t {
  point,       ///< The DPF: beta at alpha.
  comparison,  ///< The DCF: beta below alpha.
};

/// The values are those in files.
enum class Layout : uint8_t { wide = 0, narrow = 1 };

/// Keys are made in format version 2, where each has a salt, and so an AES key, of its own. In
/// version 1 a file has one S, and AES is under the key of zeros.
inline constexpr uint16_t kKeyVersion = 2;

class Shape {
 public:
  /// Throws BadInput unless `bits` is 1 to 128.
  Shape(Function function, Layout layout, unsigned bits, arith::Group group,
        uint16_t version = kKeyVersion);

  Function function() const { return function_; }
  Layout layout() const { return layout_; }
  unsigned bits() const { return bits_; }
  const arith::Group& group() const { return group_; }
  uint16_t version() const { return version_; }
  bool is_salted() const { return version_ > 1; }
  bool is_comparison() const { return function_ == Function::comparison; }

  /// The low bits of a point choose a slot of a leaf. The others, from the top, are its path.
  unsigned slot_bits() const { return slot_bits_; }
  size_t slots() const { return size_t{1} << slot_bits_; }
  unsigned depth() const { return bits_ - slot_bits_; }

  /// Whether the step down from `level` is the narrow layout's last, which hashes both children.
  bool is_narrow_step(unsigned level) const {
    return layout_ == Layout::narrow && level + 1 == bits_;
  }

  /// How many steps from `level` on are alike, with no value of a DCF to take between them.
  unsigned run_from(unsigned level) const {
    if (is_comparison() || is_narrow_step(level)) return 1;
    return depth() - level - (layout_ == Layout::narrow ? 1 : 0);
  }

  /// A key starts with its root. These are the offsets of the rest, in order.
  ///@{
  /// CW for the step down from `level`. A narrow step has HCW || LCW^0 here, and one more byte
  /// whose lsb is LCW^1.
  static size_t word_offset(unsigned level) { return sizeof(Block) * (1 + level); }
  /// The correction of the leaves' slots.
  size_t leaf_offset() const { return word_offset(depth()) + (layout_ == Layout::narrow ? 1 : 0); }
  /// A DCF's VCW for the nodes of `level`.
  size_t value_offset(unsigned level) const {
    return leaf_offset() + group_.vector_bytes(slots()) + level * group_.bytes();
  }
  /// Where those end. Both halves of a pair have the same salt.
  size_t salt_offset() const { return key_bytes_ - (is_salted() ? sizeof(Block) : 0); }
  size_t key_bytes() const { return key_bytes_; }
  ///@}

  bool operator==(const Shape&) const = default;

 private:
  Function function_;
  Layout layout_;
  unsigned bits_;
  arith::Group group_;
  uint16_t version_;
  unsigned slot_bits_ = 0;
  size_t key_bytes_ = 0;
};

/// Throws BadInput if one of `alphas`, or its element of `betas`, is out of range.
void require_points(const Shape& shape, std::span<const Index> alphas, Bytes betas);

/// What all keys of one batch share.
struct KeyParameters {
  Shape shape;
  unsigned party;    ///< 0 or 1.
  Block hash_key{};  ///< S, for keys with no salt of their own.

  Block salt_of(const uint8_t* key) const {
    return shape.is_salted() ? load<Block>(key + shape.salt_offset()) : hash_key;
  }

  bool operator==(const KeyParameters&) const = default;
};

/// The hashes of keys of one shape. Each is valid until the next is made.
class KeyHashes {
 public:
  explicit KeyHashes(const Shape& shape) : is_salted_(shape.is_salted()) {}

  /// With no salts, these give the hash of version 1, which has one S.
  ///@{
  crypto::CcrHash one(const Block& shared, const Block& salt) {
    return is_salted_ ? salted_.one(salt) : crypto::CcrHash(shared);
  }
  template <class Salt>
  crypto::CcrHash each(const Block& shared, size_t count, Salt salt) {
    return is_salted_ ? salted_.each(count, salt) : crypto::CcrHash(shared);
  }
  ///@}

  crypto::CcrHash of(const KeyParameters& parameters, const uint8_t* key) {
    return one(parameters.hash_key, parameters.salt_of(key));
  }

 private:
  bool is_salted_;
  crypto::SaltedHashes salted_;
};

struct MultiKey;

/// A view of keys that lie end to end, or else one key for many points.
struct Keys {
  KeyParameters parameters;
  Bytes bytes;
  std::shared_ptr<const MultiKey>
      multi{};  ///< With it, `bytes` is empty, and the shape is that of one of its points.

  size_t size() const { return multi ? 1 : bytes.size() / parameters.shape.key_bytes(); }
  const uint8_t* operator[](size_t i) const { return &bytes[i * parameters.shape.key_bytes()]; }

  Keys slice(size_t first, size_t count) const {
    if (multi) return *this;
    const size_t key_bytes = parameters.shape.key_bytes();
    return {parameters, bytes.subspan(first * key_bytes, count * key_bytes)};
  }
};

}  // namespace halftree::fss
