// The circular correlation robust hash of "Half-Tree", Theorems 1 and 2:
//
//   H_S(x) = pi(sigma(S ^ x)) ^ sigma(S ^ x),    sigma(L, R) = (L ^ R, L),
//
// where L is the high 64 bits. It is secure when pi, which is AES-128 under a public key, is taken
// for a random permutation. S is public.
#pragma once

#include <span>

#include "halftree/core/base/block.hpp"
#include "halftree/core/base/declassify.hpp"
#include "halftree/core/crypto/aes.hpp"

namespace halftree::crypto {

class CcrHash {
 public:
  /// H_S, with pi under the key of all zeros. Cheap to make and to copy.
  explicit CcrHash(Block offset = {}) : CcrHash(zero_key(), offset) {}

  /// H_S over another AES-128 permutation, which must outlive it.
  CcrHash(const Aes& pi, Block offset) : key_{&pi.expanded(), offset} {
    expects(pi.expanded().key_bytes == 16, "the hash is built on AES-128");
  }

  /// Hashes each block in place.
  void apply(std::span<Block> blocks) const {
    kernel::active().hash(key_, blocks.data(), blocks.data(), blocks.size());
  }

  Block operator()(Block x) const {
    apply({&x, 1});
    return x;
  }

  /// Gives each node x as many hashes as there is room for: H(x ^ j), for j from 0 up.
  void fan_out(std::span<const Block> nodes, std::span<Block> hashes) const {
    kernel::active().fan_out(key_, {.nodes = nodes.data(),
                                    .count = nodes.size(),
                                    .row_bytes = hashes.size_bytes() / nodes.size(),
                                    .rows = mutable_bytes_of(hashes).data()});
  }

  /// A cGGM level: x has the children H(x) and H(x) ^ x. Returns the XOR of the left children.
  Block expand(std::span<const Block> parents, std::span<Block> children) const {
    return kernel::active().expand(key_, parents.data(), children.data(), parents.size());
  }

  const kernel::HashKey& key() const { return key_; }

 private:
  friend class SaltedHashes;
  explicit CcrHash(const Block* expanded_salts) : key_{nullptr, {}, expanded_salts} {}

  static const Aes& zero_key() {
    static const Aes kPi{Block{}};
    return kPi;
  }

  kernel::HashKey key_;
};

/// Makes the H_S whose pi is under S itself. One AES call then tests a guess only against what was
/// hashed under that salt, however many salts there are. A hash is valid until the next is made.
class SaltedHashes {
 public:
  CcrHash one(const Block& salt) {
    pi_.rekey(ct::declassified(salt));
    return {pi_, salt};
  }

  /// The hash that takes item i of a call under salt(i). kernel::HashKey names the calls.
  template <class Salt>
  CcrHash each(size_t count, Salt salt) {
    const std::span<Block> salts = salts_.room(count);
    for (size_t i = 0; i < count; ++i) salts[i] = salt(i);
    ct::declassify(bytes_of(salts));
    Block* const expanded = expanded_.room((count + 1) * kernel::kSaltBlocks).data();
    kernel::active().expand_salts(salts.data(), count, expanded);
    return CcrHash(expanded);
  }

 private:
  Aes pi_{Block{}};
  SecretVector<Block> salts_, expanded_;  // For their alignment.
};

/// A salt of its own for each `number`.
constexpr Block numbered(const Block& salt, Index number) {
  return salt ^ Block { static_cast<uint64_t>(number), static_cast<uint64_t>(number >> 64) };
}

}  // namespace halftree::crypto
