#include "halftree/io/net/handshake.hpp"

#include <openssl/ssl.h>
#include <openssl/x509.h>

#include "testing/catch.hpp"
#include "testing/loopback.hpp"

namespace halftree::net {
namespace {

using namespace std::chrono_literals;
using testing::says;
using testing::settings_of;

std::string verdict(Socket& socket, const Settings& settings) {
  return testing::refusal<PeerError>([&] { shake_hands(std::move(socket), settings); });
}

// The listener's and the connector's.
std::array<std::string, 2> verdicts(uint64_t listener_key, uint64_t connector_key) {
  auto sockets = testing::socket_pair();
  auto other =
      testing::meanwhile([&] { return verdict(sockets.second, settings_of(connector_key)); });
  return {verdict(sockets.first, settings_of(listener_key)), other.get()};
}

// A TLS 1.3 peer that has no channel key, trusts anyone, and signs its own certificate.
void play_stranger(const Socket& socket) {
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(EVP_EC_gen("P-256"), EVP_PKEY_free);
  const std::unique_ptr<X509, decltype(&X509_free)> certificate(X509_new(), X509_free);
  X509_gmtime_adj(X509_getm_notBefore(certificate.get()), -3600);
  X509_gmtime_adj(X509_getm_notAfter(certificate.get()), 3600);
  X509_set_pubkey(certificate.get(), key.get());
  X509_sign(certificate.get(), key.get(), EVP_sha256());

  const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> context(SSL_CTX_new(TLS_method()),
                                                                  SSL_CTX_free);
  const std::unique_ptr<SSL, decltype(&SSL_free)> ssl(SSL_new(context.get()), SSL_free);
  SSL_use_certificate(ssl.get(), certificate.get());
  SSL_use_PrivateKey(ssl.get(), key.get());
  SSL_set_bio(ssl.get(), BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
  (socket.side() == Side::listener ? SSL_set_accept_state : SSL_set_connect_state)(ssl.get());

  std::array<uint8_t, 8192> buffer{};
  testing::refusal<PeerError>([&] {
    while (true) {
      SSL_do_handshake(ssl.get());
      const int size = BIO_read(SSL_get_wbio(ssl.get()), buffer.data(), buffer.size());
      if (size > 0) socket.send(Bytes(buffer).first(size));
      socket.wait(Clock::now() + testing::kPatient, false);
      BIO_write(SSL_get_rbio(ssl.get()), buffer.data(), static_cast<int>(socket.receive(buffer)));
    }
  });
}

TEST_CASE("each side learns the other's time-out", "[net]") {
  const uint64_t key = GENERATE(0, 1);
  auto sockets = testing::socket_pair();
  auto other = testing::meanwhile(
      [&] { return shake_hands(std::move(sockets.second), settings_of(key, 70s)); });
  CHECK(shake_hands(std::move(sockets.first), settings_of(key, 50s)).peer_timeout == 70s);
  CHECK(other.get().peer_timeout == 50s);
}

TEST_CASE("another channel key is named on both sides", "[net]") {
  for (const std::string& message : verdicts(1, 2))
    CHECK_THAT(message, says("another channel key"));
}

TEST_CASE("TLS against plain TCP is named on both sides", "[net]") {
  const size_t tls = GENERATE(0, 1);
  const auto messages = verdicts(tls == 0 ? 1 : 0, tls == 1 ? 1 : 0);
  CHECK_THAT(messages[tls], says("the peer uses plain TCP"));
  CHECK_THAT(messages[1 - tls], says("the peer uses TLS"));
}

TEST_CASE("TLS without the channel key is refused", "[net]") {
  auto sockets = testing::socket_pair();
  SECTION("from a server with a self-signed certificate") {
    auto stranger = testing::meanwhile([&] { play_stranger(Socket(std::move(sockets.first))); });
    CHECK_THAT(verdict(sockets.second, settings_of(1)), says("it shows a certificate"));
    stranger.wait();
  }
  SECTION("from a client") {
    auto stranger = testing::meanwhile([&] { play_stranger(Socket(std::move(sockets.second))); });
    CHECK_THAT(verdict(sockets.first, settings_of(1)), says("not authenticated"));
    stranger.wait();
  }
}

TEST_CASE("a peer that is not halftree is named", "[net]") {
  const auto [start, words] = GENERATE(table<std::string, std::string>({
      {"GET / HTTP/1.1\r\n\r\n", "speaks HTTP"},
      {"HTTP/1.1 400 Bad Request\r\n\r\n", "speaks HTTP"},
      {"<!DOCTYPE HTML>\n", "speaks HTTP"},
      {"SSH-2.0-x\r\n", "is not halftree"},
      {"", "timed out"},
      {"ha", "timed out"},
  }));
  const uint64_t key = GENERATE(0, 1);
  auto sockets = testing::socket_pair();
  if (GENERATE(false, true)) std::swap(sockets.first, sockets.second);
  sockets.second.send(bytes_of(start));
  CHECK_THAT(verdict(sockets.first, settings_of(key, 50ms)), says(words));
}

TEST_CASE("a window that is out of range is refused", "[net]") {
  auto sockets = testing::socket_pair();
  const uint32_t window = GENERATE(kLeastWindow - 1, kMostWindow + 1);
  sockets.second.send(bytes_of(kPreface), bytes_in(std::array<uint32_t, 2>{1000, window}));
  CHECK_THAT(verdict(sockets.first, settings_of(0)), says("window is out of range"));
}

TEST_CASE("another version of the wire format is named", "[net]") {
  auto sockets = testing::socket_pair();
  sockets.second.send(bytes_of("halftree wire 1\n"));
  CHECK_THAT(verdict(sockets.first, settings_of(0, 50ms)), says("another version"));
}

}  // namespace
}  // namespace halftree::net
