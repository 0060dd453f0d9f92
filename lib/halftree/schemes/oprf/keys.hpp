// An OPRF server's long-term key, and the hashes around Gold (sections 3.4 and 6 of the paper).
//
// A key and a hashed input both have two leading zero bits, and the input is not zero. So their sum
// is never zero, which the server would see.
#pragma once

#include <array>

#include "halftree/core/base/declassify.hpp"
#include "halftree/core/crypto/hash.hpp"
#include "halftree/core/crypto/random.hpp"
#include "halftree/io/file/container.hpp"
#include "halftree/schemes/oprf/gold.hpp"

namespace halftree::oprf {

inline constexpr unsigned kKeyBits = Field::kBits - 2;

/// VK_7: Gold at seven public points. No two keys share it.
struct PublicKey {
  using Values = std::array<Field, 7>;

  Values values;

  /// H0(1) to H0(7).
  static const Values& points();
  static PublicKey of(const Field& key);

  /// Throws BadInput.
  static PublicKey read(file::ContainerReader& reader);
  void write(file::Sink& sink) const;

  /// Whether each value is the gth power of some element other than zero.
  bool is_possible() const;

  /// Every file under this key has it in its header.
  Block id() const;

  bool operator==(const PublicKey&) const = default;
};

class SecretKey {
 public:
  static SecretKey generate(crypto::Random& random);
  /// It checks nothing: clients refuse a key that is out of range.
  explicit SecretKey(const Field& element)
      : element_(element), public_key_(ct::declassified(PublicKey::of(element))) {}

  /// Throws BadInput.
  static SecretKey read(file::ContainerReader& reader);
  void write(file::Sink& sink) const;

  const Field& element() const { return *element_; }
  const PublicKey& public_key() const { return public_key_; }

 private:
  Secret<Field> element_;
  PublicKey public_key_;
};

/// It belongs to one thread.
class Hasher {
 public:
  /// H1.
  Field input_of(Bytes text);

  /// O-Gold: H2(text, value), where the value is Gold at H1(text).
  crypto::Digest o_gold(Bytes text, const Field& value);

  /// UC-Gold, which takes in VK_6 too, so that no two keys agree on an input.
  crypto::Digest uc_gold(Bytes text, const Field& value, const PublicKey& key);

 private:
  crypto::Sha384 input_hash_{"halftree Gold H1"};
  crypto::Sha256 o_gold_hash_{"halftree O-Gold H2"};
  crypto::Sha256 uc_gold_hash_{"halftree UC-Gold H2"};
};

}  // namespace halftree::oprf
