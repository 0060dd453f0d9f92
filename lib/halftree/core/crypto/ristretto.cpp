#include "halftree/core/crypto/ristretto.hpp"

#include <sodium.h>

#include <array>

#include "halftree/core/base/declassify.hpp"
#include "halftree/core/base/secret.hpp"

namespace halftree::crypto::ristretto {
namespace {

/// Every argument reaches libsodium through here, so the library has been started by then.
template <size_t kBytes = kPointBytes, class Byte>
Byte* checked(std::span<Byte> bytes) {
  static const bool kStarted = sodium_init() >= 0;
  if (!kStarted) throw SystemError("libsodium failed to start");
  expects(bytes.size() == kBytes, "ristretto255's buffers have their sizes");
  return bytes.data();
}

void require(int status) {
  expects(ct::declassified(status) == 0, "points are canonical, and factors are not zero");
}

}  // namespace

bool is_canonical(Bytes point) {
  // libsodium 1.0.18 ignores the top bit.
  return crypto_core_ristretto255_is_valid_point(checked(point)) == 1 && point.back() >> 7 == 0;
}

bool is_identity(Bytes point) { return sodium_is_zero(checked(point), kPointBytes) == 1; }

void add(MutableBytes point, Bytes other) {
  require(crypto_core_ristretto255_add(checked(point), point.data(), checked(other)));
}

void subtract(MutableBytes point, Bytes other) {
  require(crypto_core_ristretto255_sub(checked(point), point.data(), checked(other)));
}

void sample(Bytes uniform, MutableBytes point) {
  require(crypto_core_ristretto255_from_hash(checked(point), checked<kUniformBytes>(uniform)));
}

void generate(Random& random, MutableBytes point, MutableBytes scalar) {
  Secret<std::array<uint8_t, kUniformBytes>> uniform;
  random.fill(*uniform);
  crypto_core_ristretto255_scalar_reduce(checked<kScalarBytes>(scalar), uniform->data());
  require(crypto_scalarmult_ristretto255_base(checked(point), scalar.data()));
}

void multiply(Bytes scalar, Bytes point, MutableBytes product) {
  require(crypto_scalarmult_ristretto255(checked(product), checked<kScalarBytes>(scalar),
                                         checked(point)));
}

}  // namespace halftree::crypto::ristretto
