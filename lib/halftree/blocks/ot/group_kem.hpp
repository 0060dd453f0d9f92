// What the base OT stands on: a key encapsulation whose public keys pass for uniform elements of a
// group. A public key is an element, followed by a parameter that is not hidden.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "halftree/core/base/bytes.hpp"
#include "halftree/core/crypto/ml_kem.hpp"
#include "halftree/core/crypto/random.hpp"

namespace halftree::ot {

/// No operation's timing depends on an element, a ciphertext or a secret, if it succeeds.
class GroupKem {
 public:
  /// In bytes.
  struct Sizes {
    size_t element;
    size_t parameter;
    size_t uniform;  ///< What `sample` reads.
    size_t secret_key;
    size_t ciphertext;
  };

  GroupKem() = default;
  GroupKem(const GroupKem&) = delete;
  GroupKem& operator=(const GroupKem&) = delete;
  virtual ~GroupKem() = default;

  virtual std::string name() const = 0;
  virtual Sizes sizes() const = 0;

  /// These throw CheckFailed at what no honest peer sends.
  virtual void check_element(Bytes element) const = 0;
  virtual void check_ciphertext(Bytes ciphertext) const = 0;

  /// Turns uniform bytes into a uniform element.
  virtual void sample(Bytes uniform, MutableBytes element) const = 0;
  virtual void add(MutableBytes element, Bytes other) const = 0;
  virtual void subtract(MutableBytes element, Bytes other) const = 0;

  virtual void generate(crypto::Random& random, MutableBytes public_key,
                        MutableBytes secret_key) const = 0;
  /// Throws CheckFailed if the key, a sum of checked elements, is one that must not be used.
  virtual void encapsulate(crypto::Random& random, Bytes public_key, MutableBytes ciphertext,
                           crypto::SharedSecret& shared) const = 0;
  /// Cannot fail on a checked ciphertext.
  virtual void decapsulate(Bytes secret_key, Bytes ciphertext,
                           crypto::SharedSecret& shared) const = 0;
};

/// ML-KEM at a `level` of 128, 192 or 256. The element is a key's vector, and the parameter is rho.
std::unique_ptr<GroupKem> lattice_kem(unsigned level);

/// Diffie-Hellman over ristretto255, with no parameter. The shared secret is a point, not yet
/// hashed.
std::unique_ptr<GroupKem> curve_kem();

}  // namespace halftree::ot
