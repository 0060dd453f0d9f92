// ML-KEM (FIPS 203), from libcrux through the crate shim. Keys and ciphertexts are in the
// standard's encodings. Timing depends on the matrix's seed, rho, and on nothing else.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "halftree/core/base/bytes.hpp"
#include "halftree/core/crypto/random.hpp"

namespace halftree::crypto {

using SharedSecret = std::array<uint8_t, 32>;

/// Every buffer must have exactly its size, and no two may overlap.
class MlKem {
 public:
  /// A public key is `rank()` polynomials, as in ml_kem_ring.hpp, and then rho.
  static constexpr size_t kRhoBytes = 32;

  /// ML-KEM-512, -768 or -1024, for a `level` of 128, 192 or 256.
  explicit MlKem(unsigned level);

  size_t rank() const;
  size_t public_key_bytes() const;
  size_t secret_key_bytes() const;
  size_t ciphertext_bytes() const;

  /// Draws 64 bytes: the standard's d, then z.
  void generate(Random& random, MutableBytes public_key, MutableBytes secret_key) const;

  /// Draws 32 bytes: the standard's m. The caller has checked that the key is canonical.
  void encapsulate(Random& random, Bytes public_key, MutableBytes ciphertext,
                   SharedSecret& shared) const;

  /// A spoiled ciphertext gives an unrelated secret, with no other sign.
  void decapsulate(Bytes secret_key, Bytes ciphertext, SharedSecret& shared) const;

 private:
  struct Set;
  const Set* set_;
};

}  // namespace halftree::crypto
