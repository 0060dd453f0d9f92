#include "halftree/schemes/psi/label.hpp"

#include "testing/catch.hpp"
#include "testing/encodings.hpp"

namespace halftree::psi {
namespace {

using namespace testing;

struct Sealing {
  Buffer sealed(const std::string& label, size_t width = 40) {
    return copy_of(LabelPadder(psi_key(), width).pad(cipher.seal(key, label)));
  }

  Scalar input = scalar_of(7);
  G1::Compressed value = crypto::bls::compress(g1_times(scalar_of(8)));
  LabelCipher cipher;
  LabelKey key = cipher.key_of(input, value);
};

TEST_CASE_METHOD(Sealing, "A label of any length opens from its padded seal", "[psi]") {
  for (const size_t size :
       {size_t{0}, size_t{1}, size_t{13}, size_t{14}, size_t{15}, kMaxLabelBytes}) {
    const std::string label(size, '\0');
    for (const size_t width : {std::max<size_t>(size, 1), kMaxLabelBytes}) {
      const Buffer seal = sealed(label, width);
      REQUIRE(seal.size() == 18 + width);
      REQUIRE((cipher.open(key, seal) == label));
    }
  }
  CHECK_THAT(refusal([&] { sealed("abc", 2); }), says("longer than the label width"));
}

TEST_CASE_METHOD(Sealing, "A seal opens for no other item, and not once it is altered", "[psi]") {
  const Buffer seal = sealed("hello");
  CHECK_FALSE(cipher.open(cipher.key_of(scalar_of(8), value), seal));
  CHECK_FALSE(
      cipher.open(cipher.key_of(input, crypto::bls::compress(g1_times(scalar_of(9)))), seal));
  for (size_t bit = 0; bit < 8 * (kSealOverhead + 5); ++bit) {
    Buffer altered = seal;
    flip_bit(altered, bit);
    REQUIRE_FALSE(cipher.open(key, altered));
  }
}

// Under one key stream, two versions of an encoding would show the XOR of an item's labels.
TEST_CASE_METHOD(Sealing, "Labels that differ in one bit share no key stream or padding", "[psi]") {
  const Buffer first = sealed("balance: 1000", 1000);
  const Buffer second = sealed("balance: 1001", 1000);
  size_t equal_bytes = 0;
  for (size_t i = 0; i < first.size(); ++i) equal_bytes += first[i] == second[i] ? 1 : 0;
  CHECK(equal_bytes < 13);
  CHECK(std::ranges::search_n(first, 3, 0).empty());
}

}  // namespace
}  // namespace halftree::psi
