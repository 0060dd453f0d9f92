// The look-up in a table of curve points, on each back end that runs here.
#include "halftree/core/kernel/dispatch.hpp"
#include "testing/catch.hpp"
#include "testing/random.hpp"

namespace halftree::kernel {
namespace {

using namespace testing;

TEST_CASE("select_point copies one entry at any alignment, and writes nothing else", "[kernel]") {
  const size_t count = GENERATE(1, 2, 8, 128, 257);
  const size_t skew = GENERATE(0, 1, 8);
  SeededRandom random;
  const Buffer table = random.bytes(skew + count * kPointBytes);
  for (const Kernels* kernels : supported()) {
    for (size_t index = 0; index < count; ++index) {
      CAPTURE(kernels->name, count, skew, index);
      Buffer found = random.bytes(skew + 2 * kPointBytes);
      Buffer expected = found;
      copy_bytes(&expected[skew], slice(table, skew + index * kPointBytes, kPointBytes));
      kernels->select_point(&table[skew], count, index, &found[skew]);
      REQUIRE(found == expected);
    }
  }
}

}  // namespace
}  // namespace halftree::kernel
