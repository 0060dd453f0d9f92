#include "halftree/core/crypto/random.hpp"

#include "testing/catch.hpp"
#include "testing/plain.hpp"
#include "testing/random.hpp"

namespace halftree::crypto {
namespace {

using namespace testing;

TEST_CASE("The PRG is AES over a little-endian counter, however it is drawn", "[crypto]") {
  const auto seed = SeededRandom().draw<Block>();
  Blocks counters(600);
  for (size_t i = 0; i < counters.size(); ++i) counters[i] = {i, 0};
  const Blocks expected = plain::aes(bytes_in(seed), counters);

  const size_t piece = GENERATE(1, 15, 16, 17, 1023, 1024, 1025, 9600);
  CAPTURE(piece);
  Prg prg(seed);
  Blocks stream(expected.size());
  for (MutableBytes rest = mutable_bytes_of(std::span(stream)); !rest.empty();) {
    const size_t size = std::min(piece, rest.size());
    prg.fill({});
    prg.fill(rest.first(size));
    rest = rest.subspan(size);
  }
  CHECK(stream == expected);
}

// The one test that cannot be seeded. It fails by chance once in 2^126 runs.
TEST_CASE("The system's randomness fills a buffer to its end, and does not repeat", "[crypto]") {
  SystemRandom random;
  random.fill({});
  Blocks blocks(1000);
  random.fill(mutable_bytes_of(std::span(blocks)));
  CHECK(blocks.front() != Block{});
  CHECK(blocks.back() != Block{});
  CHECK(blocks.front() != random.draw<Block>());
}

}  // namespace
}  // namespace halftree::crypto
