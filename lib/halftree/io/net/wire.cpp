#include "halftree/io/net/wire.hpp"

#include <array>

namespace halftree::net {

Dialect dialect_of(Bytes start) {
  // Requests, a response, and the bare page with which some servers answer a bad request.
  constexpr std::array<std::string_view, 14> kHttp = {"GET ",  "HEAD ", "POST ", "PUT ",  "DELET",
                                                      "OPTIO", "PATCH", "CONNE", "TRACE", "PRI *",
                                                      "HTTP/", "<!DOC", "<html", "<HTML"};
  const std::string_view text = text_of(start.first(kDialectBytes));
  if (kPreface.starts_with(text)) return Dialect::halftree;
  if (text.starts_with("\x16\x03") || text.starts_with("\x15\x03")) return Dialect::tls;
  const bool http = std::ranges::any_of(kHttp, [&](auto word) { return text.starts_with(word); });
  return http ? Dialect::http : Dialect::unknown;
}

void refuse(Dialect dialect) {
  switch (dialect) {
    case Dialect::halftree:
      throw PeerError(
          "the peer uses plain TCP, and this side TLS; give both the same `channel-key`, or a "
          "server its `tls-cert`");
    case Dialect::tls:
      throw PeerError(
          "the peer uses TLS, and this side plain TCP; give both the same `channel-key`, or a "
          "client its `tls-ca`");
    case Dialect::http:
      throw PeerError("the peer speaks HTTP, so it is not halftree; check the address and port");
    case Dialect::unknown:
      break;
  }
  throw PeerError("the peer is not halftree; check the address and port");
}

std::vector<uint8_t> preface_of(milliseconds timeout, size_t window) {
  const Terms terms{static_cast<uint32_t>(timeout.count()), static_cast<uint32_t>(window)};
  return ByteWriter().append(bytes_of(kPreface)).write(terms).release();
}

Terms read_preface(const std::function<void(MutableBytes)>& read) {
  std::array<uint8_t, kPreface.size()> preface{};
  read(MutableBytes(preface).first(kDialectBytes));
  if (dialect_of(preface) != Dialect::halftree) refuse(dialect_of(preface));
  read(MutableBytes(preface).subspan(kDialectBytes));
  if (text_of(preface) != kPreface) {
    throw PeerError("the peer has another version of the wire format; upgrade the older halftree");
  }
  Terms terms{};
  read(mutable_bytes_of(std::span(&terms, 1)));
  if (terms.window < kLeastWindow || terms.window > kMostWindow) {
    throw PeerError("the peer broke the protocol: its window is out of range");
  }
  return terms;
}

std::string_view cause_of_close(uint32_t value) {
  // In the order of Fault, after a clean close, and then of Dismissal.
  constexpr std::array<std::string_view, 10> kCauses = {
      "the peer closed the connection before the run was over",
      "the peer gave up: a check failed on its side; see its message",
      "the peer gave up: it was given bad input; see its message",
      "the peer gave up: it was cancelled, or its disk or system failed; see its message",
      "the peer gave up: it could not go on with this side; see its message",
      "the server's limit on a connection's time has passed (`max-time`); use a faster line, or "
      "ask the server's operator to raise it",
      "the server is stopping; try again later",
      "the server was full, and dropped this connection as the longest idle; have the input ready "
      "sooner",
      "the server is full, and this address has too many connections (`max-per-address`); try "
      "again in a minute",
      "the server is short of memory, threads or descriptors; try again in a minute",
  };
  return value < kCauses.size() ? kCauses[value] : "the peer gave up, for an unknown cause";
}

}  // namespace halftree::net
