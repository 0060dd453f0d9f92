// The tweakable correlation robust hash of "Efficient and Secure Multiparty Computation from
// Fixed-Key Block Ciphers": H(x, i) = pi(pi(x) ^ i) ^ pi(x), with pi a random permutation.
//
// It turns correlated OTs into random ones. The cheaper H(x ^ i) would not do: a receiver that
// picks its own seeds could make two pads collide.
//
// One AES call tests a guess against all pads under one pi, so pi changes every 256 tweaks: for
// tweak i, it is AES-128 under key ^ (i / 256).
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "halftree/base/node.hpp"
#include "halftree/base/secret.hpp"
#include "halftree/crypto/aes.hpp"
#include "halftree/crypto/hash.hpp"

namespace halftree::crypto {

class TweakableHash {
 public:
  static constexpr uint64_t kTweaksPerKey = 256;

  /// `key` is public, and belongs to one instance of a protocol.
  explicit TweakableHash(const Block& key) : key_(key) {}

  /// Hashes in place. Block i has the tweak first + i / kSharing.
  template <size_t kSharing = 1>
  void apply(uint64_t first, std::span<Block> blocks) const {
    Secret<std::array<Block, kSharing * kTweaksPerKey>> outer;
    for (Aes pi(key_); !blocks.empty(); first += kTweaksPerKey - first % kTweaksPerKey) {
      const size_t count =
          std::min(kSharing * (kTweaksPerKey - first % kTweaksPerKey), blocks.size());
      const std::span<Block> inner = blocks.first(count);
      blocks = blocks.subspan(count);
      pi.rekey(key_ ^ Block{first / kTweaksPerKey, 0});
      pi.encrypt(inner);
      for (size_t i = 0; i < count; ++i) (*outer)[i] = inner[i] ^ Block { first + i / kSharing, 0 };
      pi.encrypt(std::span(*outer).first(count));
      for (size_t i = 0; i < count; ++i) inner[i] ^= (*outer)[i];
    }
  }

 private:
  Block key_;
};

/// The same for wider nodes, where no permutation is wide enough: SHA-256 of the key, i and x.
class WideTweakableHash {
 public:
  explicit WideTweakableHash(const Block& key) : key_(key) {}

  template <size_t kSharing = 1, WideNode Node>
  void apply(uint64_t first, std::span<Node> nodes) const {
    Sha256 hash("halftree OT");
    for (size_t i = 0; i < nodes.size(); ++i) {
      nodes[i] = load<Node>(
          hash.write(key_).write(uint64_t{first + i / kSharing}).write(nodes[i]).finish().data());
    }
  }

 private:
  Block key_;
};

template <AnyNode Node>
using TweakableHashFor = std::conditional_t<WideNode<Node>, WideTweakableHash, TweakableHash>;

}  // namespace halftree::crypto
