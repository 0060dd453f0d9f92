#include "halftree/core/crypto/ccr_hash.hpp"

#include "testing/catch.hpp"
#include "testing/plain.hpp"
#include "testing/random.hpp"
#include "testing/vectors.hpp"

namespace halftree::crypto {
namespace {

using namespace testing;

TEST_CASE("The CCR hash gives the known answers", "[crypto][vectors]") {
  const std::vector<Json> cases = known_answers("ccr-hash");
  REQUIRE(cases.size() == 3);
  for (const Json& known : cases) {
    const Block c0 = known["c0"].block();
    const Block input = known["input"].block();
    const Block output = known["output"].block();
    const Aes pi(c0);
    CHECK(CcrHash(pi, {})(input) == output);
    if (c0 == Block{}) {
      CHECK(CcrHash()(input) == output);
      CHECK(plain::hash({}, input) == output);
    }
  }
}

TEST_CASE("The CCR hash adds its offset to its input", "[crypto]") {
  SeededRandom random;
  const auto offset = random.draw<Block>();
  Blocks blocks = random.blocks(GENERATE(0, 1, 33));
  Blocks expected;
  for (const Block x : blocks) expected.push_back(plain::hash({}, x ^ offset));
  CcrHash(offset).apply(blocks);
  CHECK(blocks == expected);
}

}  // namespace
}  // namespace halftree::crypto
