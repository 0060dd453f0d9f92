#include "halftree/core/crypto/ml_kem.hpp"

#include "halftree/core/base/declassify.hpp"
#include "halftree/core/base/secret.hpp"
#include "halftree/core/crypto/ml_kem_ring.hpp"

// Defined in shim/src/ml_kem.rs.
extern "C" {
using Generate = void(const uint8_t* seed, uint8_t* public_key, uint8_t* secret_key);
using Encapsulate = void(const uint8_t* seed, const uint8_t* public_key, uint8_t* ciphertext,
                         uint8_t* shared);
using Decapsulate = void(const uint8_t* secret_key, const uint8_t* ciphertext, uint8_t* shared);

Generate halftree_mlkem512_generate, halftree_mlkem768_generate, halftree_mlkem1024_generate;
Encapsulate halftree_mlkem512_encapsulate, halftree_mlkem768_encapsulate,
    halftree_mlkem1024_encapsulate;
Decapsulate halftree_mlkem512_decapsulate, halftree_mlkem768_decapsulate,
    halftree_mlkem1024_decapsulate;
}

namespace halftree::crypto {
namespace {

/// libcrux leaves its secrets on the stack. This is twice the 46 kB that its deepest call takes.
[[gnu::noinline]] void wipe_stack() {
  std::array<uint8_t, size_t{96} << 10> below;
  wipe(below.data(), below.size());
}

template <size_t kBytes>
Secret<std::array<uint8_t, kBytes>> draw_seed(Random& random) {
  Secret<std::array<uint8_t, kBytes>> seed;
  random.fill(*seed);
  return seed;
}

}  // namespace

struct MlKem::Set {
  size_t rank;
  size_t ciphertext_bytes;
  Generate* generate;
  Encapsulate* encapsulate;
  Decapsulate* decapsulate;
};

MlKem::MlKem(unsigned level) {
  static constexpr std::array<Set, 3> kSets{{
      {2, 768, halftree_mlkem512_generate, halftree_mlkem512_encapsulate,
       halftree_mlkem512_decapsulate},
      {3, 1088, halftree_mlkem768_generate, halftree_mlkem768_encapsulate,
       halftree_mlkem768_decapsulate},
      {4, 1568, halftree_mlkem1024_generate, halftree_mlkem1024_encapsulate,
       halftree_mlkem1024_decapsulate},
  }};
  expects(level == 128 || level == 192 || level == 256, "ML-KEM has three levels");
  set_ = &kSets[(level - 128) / 64];
}

size_t MlKem::rank() const { return set_->rank; }
size_t MlKem::public_key_bytes() const { return rank() * ring::kPolynomialBytes + kRhoBytes; }
size_t MlKem::secret_key_bytes() const { return 2 * rank() * ring::kPolynomialBytes + 96; }
size_t MlKem::ciphertext_bytes() const { return set_->ciphertext_bytes; }

void MlKem::generate(Random& random, MutableBytes public_key, MutableBytes secret_key) const {
  expects(public_key.size() == public_key_bytes() && secret_key.size() == secret_key_bytes(),
          "ML-KEM's buffers have their sizes");
  const auto seed = draw_seed<64>(random);
  set_->generate(seed->data(), public_key.data(), secret_key.data());
  // The matrix is public. Its seed ends the public key, which the secret key holds before 64 bytes.
  ct::declassify(secret_key.last(kRhoBytes + 64).first(kRhoBytes));
  wipe_stack();
}

void MlKem::encapsulate(Random& random, Bytes public_key, MutableBytes ciphertext,
                        SharedSecret& shared) const {
  expects(public_key.size() == public_key_bytes() && ciphertext.size() == ciphertext_bytes(),
          "ML-KEM's buffers have their sizes");
  const auto seed = draw_seed<32>(random);
  set_->encapsulate(seed->data(), public_key.data(), ciphertext.data(), shared.data());
  wipe_stack();
}

void MlKem::decapsulate(Bytes secret_key, Bytes ciphertext, SharedSecret& shared) const {
  expects(secret_key.size() == secret_key_bytes() && ciphertext.size() == ciphertext_bytes(),
          "ML-KEM's buffers have their sizes");
  set_->decapsulate(secret_key.data(), ciphertext.data(), shared.data());
  wipe_stack();
}

}  // namespace halftree::crypto
