#include "halftree/io/net/certificates.hpp"

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <vector>

#include "halftree/io/net/openssl.hpp"

namespace halftree::net {
namespace {

using namespace openssl;
using Certificate = Owned<X509, X509_free>;

// Without this, OpenSSL would ask the terminal.
int no_password(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*data*/) { return -1; }

Owned<BIO, BIO_free> reader_of(Bytes pem) {
  ERR_clear_error();
  Owned<BIO, BIO_free> reader(pem.empty()
                                  ? BIO_new(BIO_s_mem())
                                  : BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())));
  require(reader != nullptr);
  return reader;
}

std::vector<Certificate> read_certificates(Bytes pem) {
  const auto reader = reader_of(pem);
  std::vector<Certificate> certificates;
  // This reader also takes a TRUSTED CERTIFICATE, and keeps the uses that it allows.
  while (X509* const next = PEM_read_bio_X509_AUX(reader.get(), nullptr, no_password, nullptr)) {
    certificates.emplace_back(next);
  }
  if (ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE) {
    throw BadInput("certificate ", certificates.size() + 1, " is damaged");
  }
  if (certificates.empty()) throw BadInput("there is no certificate in PEM form");
  return certificates;
}

}  // namespace

Certificates::Certificates() : context_(SSL_CTX_new(TLS_method()), SSL_CTX_free) {
  require(context_ != nullptr);
}

Certificates Certificates::to_show(Bytes chain, Bytes key) {
  const std::vector<Certificate> certificates = read_certificates(chain);
  const Owned<EVP_PKEY, EVP_PKEY_free> secret(
      PEM_read_bio_PrivateKey(reader_of(key).get(), nullptr, no_password, nullptr));
  if (!secret) throw BadInput("there is no private key in PEM form, or it needs a password");
  if (X509_check_private_key(certificates[0].get(), secret.get()) != 1) {
    throw BadInput("the private key is not that of the first certificate");
  }
  if (X509_cmp_current_time(X509_get0_notAfter(certificates[0].get())) < 0) {
    throw BadInput("the certificate has expired, so no client would take it; renew it");
  }

  Certificates shown;
  bool usable = SSL_CTX_use_certificate(shown.context(), certificates[0].get()) == 1 &&
                SSL_CTX_use_PrivateKey(shown.context(), secret.get()) == 1;
  for (const Certificate& issuer : std::span(certificates).subspan(1)) {
    usable = usable && SSL_CTX_add1_chain_cert(shown.context(), issuer.get()) == 1;
  }
  if (!usable) {
    throw BadInput("OpenSSL refuses the certificate (", reason_of(ERR_peek_last_error()), ")");
  }
  return shown;
}

Certificates Certificates::to_trust(Bytes authorities, const std::string& host) {
  Certificates trusted;
  for (const Certificate& authority : read_certificates(authorities)) {
    require(X509_STORE_add_cert(SSL_CTX_get_cert_store(trusted.context()), authority.get()) == 1);
  }
  X509_VERIFY_PARAM* const rules = SSL_CTX_get0_param(trusted.context());
  // What the user names is trusted, whether or not it signed itself.
  require(X509_VERIFY_PARAM_set_flags(rules, X509_V_FLAG_PARTIAL_CHAIN) == 1);
  X509_VERIFY_PARAM_set_hostflags(rules, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
  if (X509_VERIFY_PARAM_set1_ip_asc(rules, host.c_str()) != 1) {
    require(!host.empty() && X509_VERIFY_PARAM_set1_host(rules, host.data(), host.size()) == 1);
    trusted.server_name_ = host;
  }
  return trusted;
}

}  // namespace halftree::net
