#include "halftree/schemes/fss/shape.hpp"

#include "testing/catch.hpp"
#include "testing/dealt.hpp"

namespace halftree::fss {
namespace {

using namespace testing;

// These numbers are part of the file format.
TEST_CASE("A wide leaf has the slots that eight blocks can pad", "[fss]") {
  const auto [name, slot_bits] = GENERATE(table<std::string, unsigned>({{"bit", 10},
                                                                        {"u8", 7},
                                                                        {"u64", 4},
                                                                        {"u128", 3},
                                                                        {"mod:2", 3},
                                                                        {"xor24", 5},
                                                                        {"xor136", 2},
                                                                        {"xor512", 1},
                                                                        {"xor520", 0},
                                                                        {"xor4096", 0}}));
  for (unsigned bits = 1; bits <= 128; ++bits) {
    for (const Shape& shape : shapes_of(arith::Group::parse(name), bits)) {
      INFO(describe(shape));
      REQUIRE(shape.slot_bits() ==
              (shape.layout() == Layout::wide ? std::min(bits, slot_bits) : 0));
      REQUIRE(shape.depth() + shape.slot_bits() == bits);
    }
  }
}

TEST_CASE("A key has a root, a word for each level, and its corrections", "[fss]") {
  const auto key_bytes = [](Function function, Layout layout, const char* group) {
    return Shape(function, layout, 20, arith::Group::parse(group)).key_bytes() - 16;  // The salt.
  };
  CHECK(key_bytes(Function::point, Layout::narrow, "u64") == 16 + 20 * 16 + 1 + 8);
  CHECK(key_bytes(Function::comparison, Layout::narrow, "u64") == 16 + 20 * 16 + 1 + 8 + 20 * 8);
  CHECK(key_bytes(Function::point, Layout::wide, "bit") == 16 + 10 * 16 + 128);
  CHECK(key_bytes(Function::comparison, Layout::wide, "mod:3") == 16 + 17 * 16 + 8 * 8 + 17 * 8);
}

TEST_CASE("A domain has 1 to 128 bits", "[fss]") {
  CHECK_THROWS_AS(sample_shapes(0), BadInput);
  CHECK_THROWS_AS(sample_shapes(129), BadInput);
}

}  // namespace
}  // namespace halftree::fss
