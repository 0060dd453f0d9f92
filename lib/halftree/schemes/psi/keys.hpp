// A PSI server's long-term keys, and how an item becomes a tag under them.
#pragma once

#include <string_view>

#include "halftree/core/crypto/ed25519.hpp"
#include "halftree/core/crypto/hash.hpp"
#include "halftree/io/file/container.hpp"
#include "halftree/schemes/psi/vuf.hpp"

namespace halftree::psi {

struct PublicKey {
  G2::Compressed vuf;
  crypto::ed25519::PublicKey signer;  ///< Of encodings.

  /// Throws BadInput.
  static PublicKey read(file::ContainerReader& reader);
  void write(file::Sink& sink) const;

  /// Throws BadInput unless it is in the subgroup, and not the identity.
  G2 vuf_point() const;

  crypto::Digest digest() const;
  /// Every file under this key has it in its header.
  Block id() const { return crypto::block_of(digest()); }

  bool operator==(const PublicKey&) const = default;
};

class SecretKey {
 public:
  static SecretKey generate(crypto::Random& random);
  /// `scalar` is not zero. The signing key is derived from it.
  explicit SecretKey(const Scalar& scalar);

  /// Throws BadInput.
  static SecretKey read(file::ContainerReader& reader);
  void write(file::Sink& sink) const;

  const Scalar& scalar() const { return *scalar_; }
  const PublicKey& public_key() const { return public_key_; }
  crypto::ed25519::Signature sign(Bytes message) const;

 private:
  Secret<Scalar> scalar_;
  Secret<crypto::ed25519::Seed> signing_seed_;
  PublicKey public_key_;
};

/// An encoding keeps the high bits of each.
using Tag = Uint128;

/// The two hashes around the VUF. It belongs to one thread.
class ItemHasher {
 public:
  explicit ItemHasher(const PublicKey& key) : key_(key.digest()) {}

  /// It takes in the public key, so no server can pick a key that is -x for an item.
  Scalar input_of(std::string_view item);

  /// H(x, F(x)). With x in it, a tag stands for one item whatever the server's key.
  Tag tag_of(const Scalar& input, const G1::Compressed& value);

 private:
  crypto::Digest key_;
  crypto::Sha384 input_hash_{"halftree PSI item"};
  crypto::Sha256 tag_hash_{"halftree PSI tag"};
};

}  // namespace halftree::psi
