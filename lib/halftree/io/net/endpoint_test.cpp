#include "halftree/io/net/endpoint.hpp"

#include <arpa/inet.h>

#include <vector>

#include "testing/catch.hpp"

namespace halftree::net {
namespace {

using testing::refusal;
using testing::says;

Address address(const char* text) {
  Address parsed{};
  REQUIRE(inet_pton(AF_INET6, text, parsed.data()) == 1);
  return parsed;
}

TEST_CASE("endpoints are read strictly", "[net]") {
  for (const char* text : {"127.0.0.1:7000", "localhost:0", "[::1]:65535", "[fe80::1%lo]:1"}) {
    CHECK(Endpoint::parse(text).text() == text);
  }
  CHECK(Endpoint::parse("[::1]:010").host == "::1");
  CHECK(Endpoint::parse("[::1]:010").port == 10);
  for (const char* text : {"", "7000", ":7000", "localhost", "::1:7000", "[::1]", "[]:1", "[a]:1",
                           "[::1:1", "a b:1", "tcp://a:1"}) {
    CHECK_THAT(refusal([&] { Endpoint::parse(text); }), says("is not HOST:PORT"));
  }
  for (const char* text : {"a:", "a:65536", "a:-1", "a:http", "a: 1"}) {
    CHECK_THAT(refusal([&] { Endpoint::parse(text); }), says("port from 0 to 65535"));
  }
}

TEST_CASE("plain TCP needs every resolved address to be loopback", "[net]") {
  const Endpoint named{"name", 1};
  const std::vector local = {address("::1"), address("::ffff:127.0.0.1"),
                             address("::ffff:127.255.0.9")};
  CHECK_NOTHROW(require_loopback(named, local));
  for (const char* text : {"::", "::2", "::127.0.0.1", "::ffff:0.0.0.0", "::ffff:128.0.0.1",
                           "::ffff:192.0.2.127", "2001:db8::1", "2001:db8::ffff:127.0.0.1"}) {
    std::vector mixed = local;
    mixed.push_back(address(text));
    CHECK_THAT(refusal([&] { require_loopback(named, mixed); }),
               says("name:1 is not loopback") && says("`channel-key`") && says("`no-tls`"));
  }
}

}  // namespace
}  // namespace halftree::net
