#include "halftree/io/net/certificates.hpp"

#include <openssl/pem.h>

#include "testing/catch.hpp"

namespace halftree::net {
namespace {

using namespace testing;

template <class Write>
std::string pem_from(Write write) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> memory(BIO_new(BIO_s_mem()), BIO_free);
  REQUIRE(write(memory.get()) == 1);
  std::string text(BIO_ctrl_pending(memory.get()), '\0');
  BIO_read(memory.get(), text.data(), static_cast<int>(text.size()));
  return text;
}

// An Ed25519 key and its own certificate, in PEM.
struct SelfSigned {
  explicit SelfSigned(uint8_t seed) {
    const std::array<uint8_t, 32> bytes = {seed};
    const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> pair(
        EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, nullptr, bytes.data(), bytes.size()),
        EVP_PKEY_free);
    const std::unique_ptr<X509, decltype(&X509_free)> made(X509_new(), X509_free);
    X509_gmtime_adj(X509_getm_notBefore(made.get()), 0);
    X509_gmtime_adj(X509_getm_notAfter(made.get()), 3600);
    X509_set_pubkey(made.get(), pair.get());
    REQUIRE(X509_sign(made.get(), pair.get(), nullptr) > 0);

    certificate = pem_from([&](BIO* out) { return PEM_write_bio_X509(out, made.get()); });
    const auto key_under = [&](const EVP_CIPHER* cipher) {
      return pem_from([&](BIO* out) {
        return PEM_write_bio_PKCS8PrivateKey(
            out, pair.get(), cipher, cipher != nullptr ? "word" : nullptr, 4, nullptr, nullptr);
      });
    };
    key = key_under(nullptr);
    encrypted_key = key_under(EVP_aes_128_cbc());
  }

  std::string certificate, key, encrypted_key;
};

TEST_CASE("a chain is shown only with the plain key of its first certificate", "[net]") {
  const SelfSigned own(1);
  const SelfSigned other(2);
  const auto verdict = [](const std::string& chain, const std::string& key) {
    return refusal([&] { Certificates::to_show(bytes_of(chain), bytes_of(key)); });
  };
  CHECK(verdict(own.certificate + other.certificate, own.key) == "(accepted)");
  CHECK(verdict(own.key + own.certificate, own.certificate + own.key) == "(accepted)");
  CHECK_THAT(verdict(other.certificate + own.certificate, own.key), says("not that of the first"));
  CHECK_THAT(verdict(own.certificate, own.encrypted_key), says("needs a password"));
  CHECK_THAT(verdict(own.certificate, ""), says("no private key"));
  CHECK_THAT(verdict(own.key, own.certificate), says("no certificate"));
}

TEST_CASE("authorities are trusted only if all are whole, and a name is asked for", "[net]") {
  const std::string pem = SelfSigned(1).certificate;
  const auto trust = [](const std::string& authorities, const std::string& host = "localhost") {
    return Certificates::to_trust(bytes_of(authorities), host);
  };
  CHECK(trust("A comment\n" + pem + pem).server_name() == "localhost");
  CHECK(trust(pem, "127.0.0.1").server_name() == "");
  CHECK(trust(pem, "::1").server_name() == "");
  CHECK_THAT(refusal([&] { trust(""); }), says("no certificate"));
  CHECK_THAT(refusal([&] { trust(pem + pem.substr(0, 100)); }), says("certificate 2 is damaged"));
  // OpenSSL would take an empty name to mean any.
  CHECK_THROWS(trust(pem, ""));
}

}  // namespace
}  // namespace halftree::net
