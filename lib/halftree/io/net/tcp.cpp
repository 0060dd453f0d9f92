// Without this, a call of asio that fills in an error code also returns it.
#define ASIO_NO_DEPRECATED

#include "halftree/io/net/tcp.hpp"

#include <poll.h>

#include <algorithm>
#include <array>
#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <thread>
#include <vector>

namespace halftree::net {
namespace {

using asio::ip::tcp;
using std::error_code;

constexpr milliseconds kFirstPause{5};
constexpr milliseconds kLongestPause{250};

Endpoint endpoint_of(const tcp::endpoint& place) {
  return {place.address().to_string(), place.port()};
}

Address address_of(const asio::ip::address& address) {
  return (address.is_v6() ? address.to_v6() : make_address_v6(asio::ip::v4_mapped, address.to_v4()))
      .to_bytes();
}

// The addresses of `endpoint`, if the settings allow them all. There are none on an error.
std::vector<tcp::endpoint> resolve(asio::io_context& context, const Endpoint& endpoint,
                                   const Settings& settings, error_code& error) {
  std::vector<tcp::endpoint> places;
  std::vector<Address> addresses;
  for (const auto& entry : tcp::resolver(context).resolve(
           endpoint.host, std::to_string(endpoint.port), tcp::resolver::numeric_service, error)) {
    places.push_back(entry.endpoint());
    addresses.push_back(address_of(entry.endpoint().address()));
  }
  if (!settings.uses_tls() && !settings.plain_anywhere) require_loopback(endpoint, addresses);
  return places;
}

Socket adopt(tcp::socket& socket, const tcp::endpoint& peer, Side side) {
  error_code ignored;  // It fails only on a broken connection, which the first read reports.
  socket.set_option(tcp::no_delay(true), ignored);
  return {file::Descriptor(socket.release(), endpoint_of(peer).text()), side,
          address_of(peer.address())};
}

error_code listen_on(tcp::acceptor& acceptor, const tcp::endpoint& place) {
  error_code error;
  acceptor.close(error);
  acceptor.open(place.protocol(), error);
  if (!error) acceptor.set_option(tcp::acceptor::reuse_address(true), error);
  // Without this, asio answers a peer that has left by waiting for the next.
  if (!error) acceptor.set_option(tcp::acceptor::enable_connection_aborted(true), error);
  if (!error) acceptor.bind(place, error);
  if (!error) acceptor.listen(tcp::acceptor::max_listen_connections, error);
  if (!error) acceptor.non_blocking(true, error);
  return error;
}

// Whether accept(2) only found nobody, or passed on an error of the one connection.
bool may_accept_again(const error_code& error) {
  constexpr std::array kPassing = {EAGAIN,       EINTR,       ECONNABORTED, ECONNRESET, EPROTO,
                                   ENETDOWN,     ENOPROTOOPT, EHOSTDOWN,    ENONET,     EOPNOTSUPP,
                                   EHOSTUNREACH, ENETUNREACH, ETIMEDOUT};
  return std::ranges::find(kPassing, error.value()) != kPassing.end();
}

error_code connect_within(asio::io_context& context, tcp::socket& socket,
                          const tcp::endpoint& place, Clock::duration time) {
  error_code error;
  socket.async_connect(place, [&](error_code result) { error = result; });
  context.restart();
  for (const auto deadline = Clock::now() + time; !context.stopped() && Clock::now() < deadline;)
    context.run_for(std::min<Clock::duration>(deadline - Clock::now(), longest_wait()));
  if (!context.stopped()) {
    socket.close(error);
    context.run();
    return asio::error::timed_out;
  }
  // While nobody listens on a local port, the system may pick that very port to connect from.
  if (!error && socket.local_endpoint(error) == place) {
    socket.set_option(tcp::socket::linger(true, 0), error);
    return asio::error::connection_refused;
  }
  return error;
}

}  // namespace

struct Listener::State {
  asio::io_context context{1};
  tcp::acceptor acceptor{context};
};

Listener::Listener(const Endpoint& endpoint, const Settings& settings)
    : state_(std::make_unique<State>()) {
  error_code error;
  for (const tcp::endpoint& place : resolve(state_->context, endpoint, settings, error)) {
    error = listen_on(state_->acceptor, place);
    if (!error) return;
    // A peer that is given the same name would reach whoever holds this address.
    if (error == asio::error::address_in_use) break;
  }
  throw PeerError("cannot listen on ", endpoint.text(), ": ", error.message(),
                  "; choose another address or port");
}

Listener::~Listener() = default;

Endpoint Listener::bound() const { return endpoint_of(state_->acceptor.local_endpoint()); }

Socket Listener::accept() {
  while (true) {
    if (auto socket = await(Clock::time_point::max(), true, -1)) return std::move(*socket);
  }
}

std::optional<Socket> Listener::await(Clock::time_point deadline, bool accepting, int other) {
  wait_for(accepting ? state_->acceptor.native_handle() : -1, POLLIN, other, deadline);
  if (!accepting) return std::nullopt;
  tcp::socket socket(state_->context);
  tcp::endpoint peer;
  error_code error;
  state_->acceptor.accept(socket, peer, error);
  if (!error) return adopt(socket, peer, Side::listener);
  if (may_accept_again(error)) return std::nullopt;
  throw PeerError("cannot accept a connection: ", error.message());
}

bool Listener::has_waiting() const {
  pollfd watched{state_->acceptor.native_handle(), POLLIN, 0};
  return poll(&watched, 1, 0) > 0;
}

void Listener::close() {
  error_code ignored;
  state_->acceptor.close(ignored);
}

Socket dial(const Endpoint& endpoint, const Settings& settings) {
  const Clock::time_point deadline = Clock::now() + settings.timeout;
  const auto time_left = [&] { return deadline - Clock::now(); };
  asio::io_context context(1);
  error_code error;
  for (milliseconds pause = kFirstPause;; pause = std::min(2 * pause, kLongestPause)) {
    // The name is looked up each time, as a container's appears only once it has started.
    const std::vector<tcp::endpoint> places = resolve(context, endpoint, settings, error);
    auto untried = std::ssize(places);
    for (const tcp::endpoint& place : places) {
      // An address that never answers must leave time for the rest.
      const auto share = std::max<Clock::duration>(time_left() / untried--, kLongestPause);
      tcp::socket socket(context);
      error = connect_within(context, socket, place, share);
      if (!error) return adopt(socket, place, Side::connector);
    }
    if (time_left() <= Clock::duration::zero()) break;
    std::this_thread::sleep_for(std::min<Clock::duration>(pause, time_left()));
  }
  throw PeerError("cannot connect to ", endpoint.text(), " within ", in_seconds(settings.timeout),
                  ": ", error.message(), "; check that the peer listens there, or raise `timeout`");
}

}  // namespace halftree::net
