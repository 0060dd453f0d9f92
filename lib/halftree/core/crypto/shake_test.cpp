#include "halftree/core/crypto/shake.hpp"

#include "testing/buffer.hpp"
#include "testing/catch.hpp"

namespace halftree::crypto {
namespace {

TEST_CASE("SHAKE256 frames its domain, and starts again") {
  Shake256 shake("test");
  testing::Buffer output(200);
  for (int use = 0; use < 2; ++use) {
    shake.write('a').append(bytes_of(std::string_view("bc"))).finish(output);
    // The last bytes of Python's hashlib.shake_256(b"\x04testabc").digest(200).
    CHECK(to_hex(Bytes(output).last(32)) ==
          "21457915339d2af330f60a555dc52190869f026aa8103cbed18b77171e89c4bd");
  }
}

}  // namespace
}  // namespace halftree::crypto
