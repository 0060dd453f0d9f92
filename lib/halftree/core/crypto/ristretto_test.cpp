#include "halftree/core/crypto/ristretto.hpp"

#include "testing/catch.hpp"
#include "testing/random.hpp"

namespace halftree::crypto::ristretto {
namespace {

using namespace testing;

/// The published multiples of the generator, from the specification's test vectors.
Buffer multiple(size_t factor) {
  constexpr std::array kMultiples{
      "0000000000000000000000000000000000000000000000000000000000000000",
      "e2f2ae0a6abc4e71a884a961c500515f58e30b6aa582dd8db6a65945e08d2d76",
      "6a493210f7499cd17fecb510ae0cea23a110e8d5b901f8acadd3095c73a3b919",
      "94741f5d5d52755ece4f23f044ee27d5d1ea1e2bd196b462166b16152a9d0259",
      "da80862773358b466ffadfe0b3293ab3d9fd53c5ea6c955358f568322daf6a57",
  };
  return from_hex(kMultiples.at(factor));
}

TEST_CASE("ristretto255 gives the published multiples of its generator") {
  Buffer two(kUniformBytes);
  two[0] = 2;
  ScriptedRandom random(two);
  Buffer point(kPointBytes);
  Buffer scalar(kScalarBytes);
  generate(random, point, scalar);
  CHECK(point == multiple(2));
  multiply(scalar, multiple(2), point);
  CHECK(point == multiple(4));
  subtract(point, multiple(3));
  CHECK(point == multiple(1));
  add(point, multiple(2));
  CHECK(point == multiple(3));
  CHECK_FALSE(is_identity(point));
  subtract(point, multiple(3));
  CHECK(is_identity(point));
  CHECK_THROWS_AS(multiply(scalar, multiple(0), point), std::logic_error);
}

TEST_CASE("a point of ristretto255 has one encoding") {
  for (const size_t factor : {0, 1}) {
    CHECK(is_canonical(multiple(factor)));
    for (const size_t bit : {0, 255}) {
      Buffer point = multiple(factor);
      flip_bit(point, bit);
      CHECK_FALSE(is_canonical(point));
    }
  }
  // p + 3, which is even.
  CHECK_FALSE(is_canonical(from_hex("f0" + std::string(60, 'f') + "7f")));
}

}  // namespace
}  // namespace halftree::crypto::ristretto
