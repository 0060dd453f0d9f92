#include "halftree/core/crypto/field_stream.hpp"

#include "testing/catch.hpp"
#include "testing/plain_field.hpp"

namespace halftree::crypto {
namespace {

using namespace testing;

TEMPLATE_TEST_CASE("A field's stream takes whole blocks of AES to an element", "[crypto]",
                   kernel::Gf128, arith::P61, arith::Gold384, arith::BlsFr) {
  constexpr Block kSeed{8, 9};
  constexpr size_t kBlocks = (TestType::kPadBytes + 15) / 16;
  const Blocks pads = plain::counter_stream(kSeed, 0, 70 * kBlocks);
  std::vector<TestType> expected;
  for (size_t at = 0; at < pads.size(); at += kBlocks) {
    expected.push_back(TestType::from_pad(bytes_of(std::span(pads).subspan(at)).data()));
  }

  const FieldStream<TestType> stream(kSeed);
  for (const size_t count : {0, 1, 15, 16, 17, 65}) {
    std::vector<TestType> some(count);
    stream.fill(5, some);
    CHECK(std::ranges::equal(some, std::span(expected).subspan(5, count)));
    CHECK(stream.at(count) == expected[count]);
  }
  expected.back() = TestType::one();
  CHECK(std::ranges::equal(stream.masked_weights(expected.size()), expected));
}

}  // namespace
}  // namespace halftree::crypto
