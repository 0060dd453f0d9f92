// The tweakable correlation robust hash of "Better Concrete Security for Half-Gates Garbling",
// which turns correlated OTs into random ones. It is the CCR hash, with an AES key for each tweak:
//
//   H(x, i) = AES[key ^ i](sigma(x)) ^ sigma(x).
//
// With AES taken for an ideal cipher, one call tests a guess against one pad, however many there
// are. The cheaper H(x ^ i) would not do: a receiver that picks its own seeds could make two pads
// collide.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "halftree/core/base/node.hpp"
#include "halftree/core/base/secret.hpp"
#include "halftree/core/crypto/aes.hpp"
#include "halftree/core/crypto/hash.hpp"

namespace halftree::crypto {

class TweakableHash {
 public:
  /// `key` is public, and belongs to one instance of a protocol.
  explicit TweakableHash(const Block& key) : key_(key) {}

  /// Hashes in place. Block i has the tweak first + i / kSharing, where kSharing is 1 or 2.
  template <size_t kSharing = 1>
  void apply(uint64_t first, std::span<Block> blocks) const {
    constexpr size_t kBatch = kernel::kTweakBatch;
    const size_t whole = blocks.size() / (kSharing * kBatch) * kBatch;
    kernel::active().hash_tweaked({key_, first}, blocks.data(), whole, kSharing);

    const std::span<Block> rest = blocks.subspan(kSharing * whole);
    if (rest.empty()) return;
    Secret<std::array<Block, kSharing * kBatch>> padded;
    std::ranges::copy(rest, padded->begin());
    kernel::active().hash_tweaked({key_, first + whole}, padded->data(), kBatch, kSharing);
    std::copy_n(padded->begin(), rest.size(), rest.begin());
  }

 private:
  Block key_;
};

/// What seeds of format version 1 expand with, and nothing else: pi(pi(x) ^ i) ^ pi(x), where pi is
/// AES under key ^ (i / 256). One call tests a guess against 256 pads, which leaves 119 bits.
class TweakableHashV1 {
 public:
  explicit TweakableHashV1(const Block& key) : key_(key) {}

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
  static constexpr uint64_t kTweaksPerKey = 256;

  Block key_;
};

/// For wider nodes, where no permutation is wide enough: SHA-256 of the key, i and x.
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
