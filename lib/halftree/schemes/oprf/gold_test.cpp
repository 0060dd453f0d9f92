#include "halftree/schemes/oprf/gold.hpp"

#include "testing/catch.hpp"
#include "testing/plain_gold.hpp"
#include "testing/vectors.hpp"

namespace halftree::oprf {
namespace {

using namespace testing;

// From an integer in hex, after "0x".
Field element_of(const Json& json) {
  const std::string digits = json.text.substr(2);
  Buffer bytes = from_hex(std::string(2 * sizeof(Field) - digits.size(), '0') + digits);
  std::ranges::reverse(bytes);
  return load<Field>(bytes.data());
}

TEST_CASE("Gold gives the known answers", "[oprf][vectors]") {
  const std::vector<Json> cases = known_answers("gold");
  REQUIRE(cases.size() == 12);
  for (const Json& one : cases) {
    CAPTURE(one["k"].text, one["x"].text);
    const Field key = element_of(one["k"]);
    Field x = element_of(one["x"]);
    CHECK(plain::gold(key, x) == element_of(one["y"]));
    evaluate_gold(key, {&x, 1});
    CHECK(x == element_of(one["y"]));
  }
}

TEST_CASE("Powers agree with OpenSSL in any number of lanes", "[oprf]") {
  SeededRandom random;
  const Field key = random_elements<Field>(random, 1)[0];
  std::vector<Field> all = random_elements<Field>(random, 18);
  all[2] = {};
  all[3] = Field::one();
  all[4] = plain::modulus<Field>(1);
  all[5] = plain::minus({}, key);
  for (const size_t count : {0, 1, 7, 8, 9, 16, 17}) {
    CAPTURE(count);
    const auto agrees = [&](const auto& fast, const auto& slow) {
      std::vector<Field> got = all;
      std::vector<Field> expected = all;
      fast(std::span(got).first(count));
      for (Field& x : std::span(expected).first(count)) x = slow(x);
      return got == expected;
    };
    CHECK(agrees(raise_to_g, [](const Field& x) { return plain::gold({}, x); }));
    CHECK(agrees(raise_to_mask, [](const Field& x) { return plain::squared(x, 128); }));
    CHECK(agrees([&](std::span<Field> xs) { evaluate_gold(key, xs); },
                 [&](const Field& x) { return plain::gold(key, x); }));
  }
}

TEST_CASE("Raising to g takes a mask to 1", "[oprf]") {
  SeededRandom random;
  std::vector<Field> masks = random_elements<Field>(random, 9);
  raise_to_mask(masks);
  raise_to_g(masks);
  CHECK(masks == std::vector(9, Field::one()));
}

}  // namespace
}  // namespace halftree::oprf
