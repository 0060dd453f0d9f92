#include "halftree/core/arith/inversion.hpp"

#include "testing/catch.hpp"
#include "testing/plain_field.hpp"

namespace halftree::arith {
namespace {

using namespace testing;

TEMPLATE_TEST_CASE("An element times its inverse is one", "[arith]", P61, Gold384, BlsFr) {
  SeededRandom random;
  std::vector<TestType> elements = random_elements<TestType>(random, 8);
  elements.insert(elements.end(), {TestType::one(), TestType{{2}}, plain::modulus<TestType>(1)});
  for (const TestType& element : elements) {
    CAPTURE(element.limbs);
    CHECK(plain::multiply_add(element, inverse(element)) == TestType::one());
  }
  CHECK(inverse(TestType{}) == TestType{});
}

TEMPLATE_TEST_CASE("Many inverses take one inversion, wherever zeros lie among them", "[arith]",
                   P61, Gold384, BlsFr) {
  SeededRandom random;
  for (size_t count = 0; count <= 4; ++count) {
    for (unsigned zeros = 0; zeros < 1U << count; ++zeros) {
      CAPTURE(count, zeros);
      std::vector<TestType> elements = random_elements<TestType>(random, count);
      std::vector<TestType> expected(count);
      for (size_t i = 0; i < count; ++i) {
        if ((zeros >> i & 1) != 0) elements[i] = {};
        expected[i] = inverse(elements[i]);
      }
      std::vector<TestType> scratch = random_elements<TestType>(random, count);
      int inversions = 0;
      invert_all<TestType>(elements, scratch, [&](const TestType& product) {
        ++inversions;
        return inverse(product);
      });
      REQUIRE(elements == expected);
      REQUIRE(inversions == 1);
    }
  }
}

}  // namespace
}  // namespace halftree::arith
