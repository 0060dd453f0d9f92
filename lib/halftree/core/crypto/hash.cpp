#include "halftree/core/crypto/hash.hpp"

#include <openssl/crypto.h>
#include <openssl/evp.h>

#include "halftree/core/base/declassify.hpp"

namespace halftree::crypto {
namespace {

void require(bool succeeded) {
  if (!succeeded) throw SystemError("OpenSSL's SHA-2 failed; check its configuration");
}

}  // namespace

bool equal(Bytes a, Bytes b) {
  return a.size() == b.size() && ct::declassified(CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0);
}

template <size_t kBytes>
Sha2<kBytes>::Sha2(std::string_view domain)
    : domain_(domain), context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  expects(domain.size() <= UINT8_MAX, "a domain's name is short");
  start();
}

template <size_t kBytes>
void Sha2<kBytes>::start() {
  // Fetched once, as the look-up costs more than a short hash.
  static const EVP_MD* const kAlgorithm =
      EVP_MD_fetch(nullptr, concat("SHA2-", 8 * kBytes).c_str(), nullptr);
  require(context_ && kAlgorithm != nullptr &&
          EVP_DigestInit_ex2(context_.get(), kAlgorithm, nullptr) == 1);
  write(static_cast<uint8_t>(domain_.size())).append(bytes_of(domain_));
}

template <size_t kBytes>
Sha2<kBytes>& Sha2<kBytes>::append(Bytes bytes) {
  require(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()) == 1);
  return *this;
}

template <size_t kBytes>
std::array<uint8_t, kBytes> Sha2<kBytes>::finish() {
  std::array<uint8_t, kBytes> digest{};
  require(EVP_DigestFinal_ex(context_.get(), digest.data(), nullptr) == 1);
  start();
  return digest;
}

template class Sha2<32>;
template class Sha2<48>;
template class Sha2<64>;

}  // namespace halftree::crypto
