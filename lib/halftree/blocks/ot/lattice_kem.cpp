#include "halftree/blocks/ot/group_kem.hpp"
#include "halftree/core/crypto/ml_kem.hpp"
#include "halftree/core/crypto/ml_kem_ring.hpp"

namespace halftree::ot {
namespace {

namespace ring = crypto::ring;

class LatticeKem final : public GroupKem {
 public:
  explicit LatticeKem(unsigned level) : kem_(level) {}

  std::string name() const override { return concat("ML-KEM-", kem_.rank() * ring::kCoefficients); }

  Sizes sizes() const override {
    return {.element = kem_.rank() * ring::kPolynomialBytes,
            .parameter = crypto::MlKem::kRhoBytes,
            .uniform = kem_.rank() * ring::kUniformBytes,
            .secret_key = kem_.secret_key_bytes(),
            .ciphertext = kem_.ciphertext_bytes()};
  }

  void check_element(Bytes element) const override {
    if (!ring::is_canonical(element)) {
      throw CheckFailed("the peer's base OT has a coefficient that is not canonical");
    }
  }

  /// Every string is a ciphertext.
  void check_ciphertext(Bytes /*ciphertext*/) const override {}

  void sample(Bytes uniform, MutableBytes element) const override {
    ring::sample(uniform, element);
  }
  void add(MutableBytes element, Bytes other) const override { ring::add(element, other); }
  void subtract(MutableBytes element, Bytes other) const override {
    ring::subtract(element, other);
  }

  void generate(crypto::Random& random, MutableBytes public_key,
                MutableBytes secret_key) const override {
    kem_.generate(random, public_key, secret_key);
  }

  void encapsulate(crypto::Random& random, Bytes public_key, MutableBytes ciphertext,
                   crypto::SharedSecret& shared) const override {
    kem_.encapsulate(random, public_key, ciphertext, shared);
  }

  void decapsulate(Bytes secret_key, Bytes ciphertext,
                   crypto::SharedSecret& shared) const override {
    kem_.decapsulate(secret_key, ciphertext, shared);
  }

 private:
  crypto::MlKem kem_;
};

}  // namespace

std::unique_ptr<GroupKem> lattice_kem(unsigned level) {
  return std::make_unique<LatticeKem>(level);
}

}  // namespace halftree::ot
