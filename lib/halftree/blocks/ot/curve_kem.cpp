#include <array>

#include "halftree/blocks/ot/group_kem.hpp"
#include "halftree/core/base/secret.hpp"
#include "halftree/core/crypto/ristretto.hpp"

namespace halftree::ot {
namespace {

namespace ristretto = crypto::ristretto;

class CurveKem final : public GroupKem {
 public:
  std::string name() const override { return "ristretto255"; }

  Sizes sizes() const override {
    return {.element = ristretto::kPointBytes,
            .parameter = 0,
            .uniform = ristretto::kUniformBytes,
            .secret_key = ristretto::kScalarBytes,
            .ciphertext = ristretto::kPointBytes};
  }

  void check_element(Bytes element) const override {
    if (!ristretto::is_canonical(element)) {
      throw CheckFailed("the peer's base OT has a point that is not canonical");
    }
    if (ristretto::is_identity(element)) {
      throw CheckFailed("the peer's base OT has the identity for a point");
    }
  }

  void check_ciphertext(Bytes ciphertext) const override { check_element(ciphertext); }

  void sample(Bytes uniform, MutableBytes element) const override {
    ristretto::sample(uniform, element);
  }
  void add(MutableBytes element, Bytes other) const override { ristretto::add(element, other); }
  void subtract(MutableBytes element, Bytes other) const override {
    ristretto::subtract(element, other);
  }

  void generate(crypto::Random& random, MutableBytes public_key,
                MutableBytes secret_key) const override {
    ristretto::generate(random, public_key, secret_key);
  }

  void encapsulate(crypto::Random& random, Bytes public_key, MutableBytes ciphertext,
                   crypto::SharedSecret& shared) const override {
    if (ristretto::is_identity(public_key)) {
      throw CheckFailed("the peer's base OT has the identity for a key");
    }
    Secret<std::array<uint8_t, ristretto::kScalarBytes>> scalar;
    ristretto::generate(random, ciphertext, *scalar);
    ristretto::multiply(*scalar, public_key, shared);
  }

  void decapsulate(Bytes secret_key, Bytes ciphertext,
                   crypto::SharedSecret& shared) const override {
    ristretto::multiply(secret_key, ciphertext, shared);
  }
};

}  // namespace

std::unique_ptr<GroupKem> curve_kem() { return std::make_unique<CurveKem>(); }

}  // namespace halftree::ot
