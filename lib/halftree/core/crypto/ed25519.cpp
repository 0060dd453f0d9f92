#include "halftree/core/crypto/ed25519.hpp"

#include <openssl/evp.h>

#include <memory>

#include "halftree/core/base/declassify.hpp"

namespace halftree::crypto::ed25519 {
namespace {

using Key = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;
using Context = std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)>;

void require(bool succeeded) {
  if (!succeeded) throw SystemError("OpenSSL's Ed25519 failed; check its configuration");
}

Key key_from(decltype(EVP_PKEY_new_raw_public_key) make, Bytes bytes) {
  Key key(make(EVP_PKEY_ED25519, nullptr, bytes.data(), bytes.size()), EVP_PKEY_free);
  require(key != nullptr);
  return key;
}

Context context_for(decltype(EVP_DigestSignInit) start, const Key& key) {
  Context context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  require(context && start(context.get(), nullptr, nullptr, nullptr, key.get()) == 1);
  return context;
}

}  // namespace

PublicKey public_key_of(const Seed& seed) {
  PublicKey key{};
  size_t size = key.size();
  require(EVP_PKEY_get_raw_public_key(key_from(EVP_PKEY_new_raw_private_key, seed).get(),
                                      key.data(), &size) == 1);
  return ct::declassified(key);
}

Signature sign(const Seed& seed, Bytes message) {
  const Context context =
      context_for(EVP_DigestSignInit, key_from(EVP_PKEY_new_raw_private_key, seed));
  Signature signature{};
  size_t size = signature.size();
  require(EVP_DigestSign(context.get(), signature.data(), &size, message.data(), message.size()) ==
          1);
  return ct::declassified(signature);
}

bool verify(const PublicKey& key, Bytes message, const Signature& signature) {
  const Context context =
      context_for(EVP_DigestVerifyInit, key_from(EVP_PKEY_new_raw_public_key, key));
  return EVP_DigestVerify(context.get(), signature.data(), signature.size(), message.data(),
                          message.size()) == 1;
}

}  // namespace halftree::crypto::ed25519
