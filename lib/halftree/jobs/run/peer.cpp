#include "support/peer.hpp"

#include "halftree/net/connection.hpp"
#include "halftree/net/tcp.hpp"
#include "support/log.hpp"

namespace halftree::cli {
namespace {

net::Socket accept_one(const Link& link) {
  net::Listener listener(link.endpoint, link.settings);
  announce(listener.bound());
  return listener.accept();
}

}  // namespace

Peer::Peer(const Arguments& arguments) : link_(arguments) {}

Peer::~Peer() = default;

channel::Session& Peer::meet(const channel::Hello& hello) {
  expects(!connection_, "a command meets its peer once");
  net::Socket socket =
      link_.listens ? accept_one(link_) : net::dial(link_.endpoint, link_.settings);
  log::detail("connected to ", socket.peer(),
              link_.settings.uses_tls() ? ", with TLS" : ", with plain TCP");
  connection_ = std::make_unique<net::Connection>(std::move(socket), link_.settings);
  const crypto::Digest id = channel::exchange_hello(*connection_, random_, hello);
  return session_.emplace(*connection_, random_, id);
}

void Peer::require_present() { connection_->require_open(); }

void Peer::part() {
  connection_->close();
  has_parted_ = true;
}

channel::Traffic Peer::traffic() const {
  return connection_ ? connection_->traffic() : channel::Traffic{};
}

channel::Traffic Peer::final_traffic() const {
  channel::Traffic all = traffic();
  if (is_present()) {
    all.bytes_sent += net::Connection::kHeadBytes;
    all.bytes_received += net::Connection::kHeadBytes;
    ++all.rounds;
  }
  return all;
}

void Peer::confirm_written() {
  if (is_present()) channel::confirm_written(*connection_);
}

void Peer::abandon(Fault fault) {
  if (connection_) connection_->abandon(fault);
}

}  // namespace halftree::cli
