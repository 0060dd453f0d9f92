// What a server signs: everything about one version of its encoding, down to the root of its tree.
#pragma once

#include "halftree/items/normalization.hpp"
#include "halftree/psi/page.hpp"

namespace halftree::psi {

inline constexpr uint64_t kMaxCapacity = uint64_t{1} << 40;

/// Enough that an item matches one of `capacity` others with chance 2^-50.
unsigned tag_bits_for(uint64_t capacity);

/// How rows become items. Where two sides differ in this, nothing would match.
struct ItemRule {
  items::Normalization normalization;
  uint8_t columns = 1;

  /// Throws BadInput.
  static ItemRule read(ByteReader& reader);
  void write(ByteWriter& writer) const;

  bool operator==(const ItemRule&) const = default;
};

/// Where an encoding stands among those under its key. All zeros is before every one.
struct Version {
  uint64_t serial = 0;
  crypto::Digest digest{};

  /// Whether it is `known`, or later. Of two encodings with one serial, neither follows the other.
  bool may_follow(const Version& known) const {
    return serial > known.serial || *this == known || known == Version{};
  }

  bool operator==(const Version&) const = default;
};

struct Manifest {
  using Signed = std::array<uint8_t, 292>;

  PublicKey key;
  uint64_t serial = 0;
  uint64_t count = 0;
  uint64_t capacity = 1;
  uint64_t file_bytes = 0;
  uint32_t label_width = 0;  ///< 0 without labels.
  ItemRule rule;
  uint8_t tag_bits = 0;
  uint8_t depth = 0;  ///< The root's level.
  Link root{};

  /// The part of a whole tag that the encoding keeps.
  Tag cut(Tag tag) const { return tag >> (8 * sizeof tag - tag_bits); }

  /// Throws CheckFailed unless this, of the file `name`, is under `wanted`, from the file `source`.
  void require_key(const PublicKey& wanted, std::string_view name, std::string_view source) const;

  /// Names this version: two encodings with one digest answer alike.
  crypto::Digest digest() const;
  Version version() const { return {serial, digest()}; }

  Signed sign(const SecretKey& signer) const;

  /// Throws CheckFailed unless the key inside has signed it, and BadInput if it is impossible.
  static Manifest open(const Signed& bytes);
};

}  // namespace halftree::psi
