#include "halftree/io/net/tls.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "halftree/io/net/openssl.hpp"
#include "halftree/io/net/wire.hpp"

namespace halftree::net {
namespace {

using namespace openssl;

constexpr std::string_view kIdentity = "halftree";
// A pre-shared key is tied to one hash, so the suite is pinned.
constexpr const char* kSuite = "TLS_AES_256_GCM_SHA384";
constexpr std::array<uint8_t, 2> kSuiteId = {0x13, 0x02};

constexpr size_t kRecordBytes = SSL3_RT_MAX_PLAIN_LENGTH;
// Enough for a record, and for the reply to a key update that may go before it.
constexpr size_t kRecordRoom = kRecordBytes + 256;

// A fatal protocol_version alert. OpenSSL answers nothing to what is not TLS.
constexpr std::array<uint8_t, 7> kNotTlsAlert = {0x15, 3, 3, 0, 2, 2, 70};

Owned<SSL, SSL_free> make_ssl(const std::optional<Certificates>& certificates) {
  const Owned<SSL_CTX, SSL_CTX_free> bare(certificates ? nullptr : SSL_CTX_new(TLS_method()));
  Owned<SSL, SSL_free> owner(SSL_new(certificates ? certificates->context() : bare.get()));
  SSL* const ssl = owner.get();
  require(ssl != nullptr && SSL_set_min_proto_version(ssl, TLS1_3_VERSION) == 1 &&
          SSL_set_max_proto_version(ssl, TLS1_3_VERSION) == 1 &&
          SSL_set_ciphersuites(ssl, kSuite) == 1 && SSL_set1_groups_list(ssl, "X25519") == 1 &&
          SSL_set_num_tickets(ssl, 0) == 1);
  SSL_clear_options(ssl, SSL_OP_ALLOW_NO_DHE_KEX);
  SSL_set_options(ssl, SSL_OP_CLEANSE_PLAINTEXT);
  return owner;
}

Owned<SSL_SESSION, SSL_SESSION_free> make_session(SSL* ssl, const ChannelKey& key) {
  Owned<SSL_SESSION, SSL_SESSION_free> session(SSL_SESSION_new());
  const SSL_CIPHER* const suite = SSL_CIPHER_find(ssl, kSuiteId.data());
  require(session != nullptr && suite != nullptr &&
          SSL_SESSION_set1_master_key(session.get(), key.secret().data(), key.secret().size()) ==
              1 &&
          SSL_SESSION_set_cipher(session.get(), suite) == 1 &&
          SSL_SESSION_set_protocol_version(session.get(), TLS1_3_VERSION) == 1);
  return session;
}

[[noreturn]] void refuse_certificate(const SSL* ssl, unsigned long error) {
  const long verdict = SSL_get_verify_result(ssl);
  if (verdict == X509_V_ERR_CERT_HAS_EXPIRED) {
    throw PeerError(
        "the server is not authenticated: its certificate, or an issuer's, has expired; ask its "
        "operator to renew it, and check `tls-ca` and this machine's clock");
  }
  if (ERR_GET_REASON(error) == SSL_R_SSLV3_ALERT_CERTIFICATE_EXPIRED) {
    throw PeerError(
        "the client says that the server's certificate has expired; renew it, and reload");
  }
  if (verdict != X509_V_OK) {
    throw PeerError("the server is not authenticated: its certificate is refused (",
                    X509_verify_cert_error_string(verdict),
                    "); check `tls-ca` and the host's name");
  }
  throw PeerError("the peer is not authenticated: TLS under a certificate failed (",
                  reason_of(error), "); check that neither side has `channel-key`, and `tls-ca`");
}

[[noreturn]] void refuse_key(unsigned long error) {
  switch (ERR_GET_REASON(error)) {
    case SSL_R_BINDER_DOES_NOT_VERIFY:
    case SSL_R_SSLV3_ALERT_ILLEGAL_PARAMETER:  // How OpenSSL 3.0 tells the client of that.
    case SSL_R_TLSV1_ALERT_DECRYPT_ERROR:
      throw PeerError("the peer has another channel key; give both sides the same `channel-key`");
    case SSL_R_CERTIFICATE_VERIFY_FAILED:
      throw PeerError(
          "the peer is not authenticated: it shows a certificate, and not the channel key; check "
          "the address and port");
    default:
      throw PeerError("the peer is not authenticated: TLS under the channel key failed (",
                      reason_of(error), "); check the address and port");
  }
}

// OpenSSL sees only a pair of fixed buffers, never the socket. So it raises no SIGPIPE, no peer can
// keep it busy for long, and one system call moves many records.
class TlsTransport final : public Transport {
 public:
  TlsTransport(Socket connected, const Settings& settings)
      : Transport(std::move(connected)), ssl_(make_ssl(settings.certificates)) {
    BIO* inner = nullptr;
    BIO* outer = nullptr;
    require(BIO_new_bio_pair(&inner, settings.chunk_bytes(), &outer, settings.chunk_bytes()) == 1);
    buffers_.reset(outer);
    SSL_set_bio(ssl_.get(), inner, inner);
    if (settings.key) {
      use_key(*settings.key);
    } else if (const std::string& name = settings.certificates->server_name(); !name.empty()) {
      require(SSL_set_tlsext_host_name(ssl_.get(), name.c_str()) == 1);
    }
    if (socket().side() == Side::listener) {
      SSL_set_accept_state(ssl_.get());
    } else {
      // A server that lacks the key falls back to a certificate, which a client accepts by default.
      // Under a key the trust store is empty, so verifying refuses them all.
      SSL_set_verify(ssl_.get(), SSL_VERIFY_PEER, nullptr);
      SSL_set_connect_state(ssl_.get());
    }
  }

  bool handshake() override {
    fill();
    if (start_.size() == kDialectBytes && dialect_of(start_) != Dialect::tls) {
      socket().send(kNotTlsAlert);
      refuse(dialect_of(start_));
    }
    ERR_clear_error();
    const int result = SSL_do_handshake(ssl_.get());
    const bool starved = SSL_get_error(ssl_.get(), result) == SSL_ERROR_WANT_READ;
    flush();  // On a failure, this is the alert.
    if (starved) return false;
    if (session_ && (result != 1 || SSL_session_reused(ssl_.get()) != 1))
      refuse_key(ERR_get_error());
    if (result != 1) refuse_certificate(ssl_.get(), ERR_get_error());
    return true;
  }

  size_t read(MutableBytes into) override {
    if (const size_t count = decrypt(into); count > 0) return count;
    fill();
    return decrypt(into);
  }

  size_t write(Bytes first, Bytes second) override {
    const size_t count = encrypt(first);
    return count < first.size() ? count : count + encrypt(second);
  }

  bool flush() override {
    while (BIO_ctrl_pending(buffers_.get()) > 0) {
      char* data = nullptr;
      const auto size = static_cast<size_t>(BIO_nread0(buffers_.get(), &data));
      const size_t count = socket().send(bytes_of(std::span(data, size)));
      if (count == 0) return false;
      BIO_nread(buffers_.get(), &data, static_cast<int>(count));
    }
    return true;
  }

 private:
  void use_key(const ChannelKey& key) {
    session_ = make_session(ssl_.get(), key);
    require(SSL_set_app_data(ssl_.get(), session_.get()) == 1);
    SSL_set_psk_find_session_callback(ssl_.get(), find_key);
    SSL_set_psk_use_session_callback(ssl_.get(), offer_key);
  }

  static int share_key(SSL* ssl, SSL_SESSION** session) {
    *session = static_cast<SSL_SESSION*>(SSL_get_app_data(ssl));
    return SSL_SESSION_up_ref(*session);
  }

  static int offer_key(SSL* ssl, const EVP_MD* /*hash*/, const uint8_t** identity, size_t* size,
                       SSL_SESSION** session) {
    *identity = bytes_of(kIdentity).data();
    *size = kIdentity.size();
    return share_key(ssl, session);
  }

  static int find_key(SSL* ssl, const uint8_t* identity, size_t size, SSL_SESSION** session) {
    *session = nullptr;
    return text_of({identity, size}) == kIdentity ? share_key(ssl, session) : 1;
  }

  [[noreturn]] static void fail() {
    throw PeerError("the connection was cut: TLS failed (", reason_of(ERR_get_error()), ")");
  }

  // Moves what the socket has to OpenSSL, which has used up all that came before.
  void fill() {
    char* data = nullptr;
    const int size = BIO_nwrite0(buffers_.get(), &data);
    expects(size > 0, "TLS reads only into an empty buffer");
    const MutableBytes room = mutable_bytes_of(std::span(data, static_cast<size_t>(size)));
    const Bytes arrived = room.first(socket().receive(room));
    const Bytes start = arrived.first(std::min(arrived.size(), kDialectBytes - start_.size()));
    start_.insert(start_.end(), start.begin(), start.end());
    BIO_nwrite(buffers_.get(), &data, static_cast<int>(arrived.size()));
  }

  size_t decrypt(MutableBytes into) {
    ERR_clear_error();
    size_t total = 0;
    for (size_t count = 0; total < into.size(); total += count) {
      if (SSL_read_ex(ssl_.get(), &into[total], into.size() - total, &count) == 1) continue;
      if (SSL_get_error(ssl_.get(), 0) != SSL_ERROR_WANT_READ) fail();
      break;
    }
    return total;
  }

  // Writes only records that fit, so that OpenSSL never has one half done.
  size_t encrypt(Bytes from) {
    BIO* const buffer = SSL_get_wbio(ssl_.get());
    size_t total = 0;
    while (total < from.size() && BIO_ctrl_get_write_guarantee(buffer) >= kRecordRoom) {
      size_t count = std::min(from.size() - total, kRecordBytes);
      if (SSL_write_ex(ssl_.get(), &from[total], count, &count) != 1) fail();
      total += count;
    }
    return total;
  }

  Owned<SSL, SSL_free> ssl_;
  Owned<SSL_SESSION, SSL_SESSION_free> session_;  // Holds the key, if any, and wipes it.
  Owned<BIO, BIO_free> buffers_;
  std::vector<uint8_t> start_;  // The peer's first bytes.
};

}  // namespace

std::unique_ptr<Transport> tls_transport(Socket socket, const Settings& settings) {
  expects(settings.key.has_value() != settings.certificates.has_value(),
          "TLS has one kind of trust");
  return std::make_unique<TlsTransport>(std::move(socket), settings);
}

}  // namespace halftree::net
