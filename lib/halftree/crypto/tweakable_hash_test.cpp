#include "halftree/crypto/tweakable_hash.hpp"

#include <set>

#include "halftree/kernel/dispatch.hpp"
#include "testing/catch.hpp"
#include "testing/plain.hpp"
#include "testing/plain_field.hpp"

namespace halftree::crypto {
namespace {

using namespace testing;

constexpr Block kKey{5, 6};

TEST_CASE("The tweakable hash follows its equation", "[crypto]") {
  const size_t count = GENERATE(0, 1, 255, 256, 257, 515);
  const uint64_t first = GENERATE(uint64_t{0}, (uint64_t{1} << 40) - 3);
  const Blocks inputs = SeededRandom().blocks(count);
  Blocks single = inputs;
  Blocks paired = inputs;
  TweakableHash(kKey).apply(first, single);
  TweakableHash(kKey).apply<2>(first, paired);
  for (size_t i = 0; i < count; ++i) {
    CAPTURE(count, first, i);
    REQUIRE(single[i] == plain::tweakable_hash(kKey, inputs[i], first + i));
    REQUIRE(paired[i] == plain::tweakable_hash(kKey, inputs[i], first + i / 2));
  }
}

TEST_CASE("Inputs that collide under H(x ^ i) do not under the tweakable hash", "[crypto]") {
  constexpr size_t kCount = 300;
  const auto x = SeededRandom().draw<Block>();
  Blocks blocks;
  std::set<Buffer> cheap;
  for (Block i; i.low < kCount; ++i.low) {
    blocks.push_back(x ^ i);
    cheap.insert(copy_of(bytes_in(plain::hash(kKey, blocks.back() ^ i))));
  }
  CHECK(cheap.size() == 1);

  TweakableHash(kKey).apply(0, blocks);
  std::set<Buffer> pads;
  for (const Block& pad : blocks) pads.insert(copy_of(bytes_in(pad)));
  CHECK(pads.size() == kCount);
}

TEST_CASE("The kernel's bit products are the lowest bits of the tweakable hash", "[crypto]") {
  testing::SeededRandom random;
  const testing::Blocks cots = random.blocks(128);
  const auto key = random.draw<Block>();
  const auto delta = random.draw<Block>();
  testing::Blocks pads = cots;
  testing::Blocks others = cots;
  for (Block& other : others) other ^= delta;
  TweakableHash(key).apply(64, pads);
  TweakableHash(key).apply(64, others);

  const bool is_sender = GENERATE(false, true);
  std::array<uint64_t, 2> factors{};
  std::array<uint64_t, 2> products{};
  kernel::active().bit_products(
      Aes(key).expanded(),
      {cots.data(), 2, 64, is_sender ? &delta : nullptr, factors.data(), products.data()});
  for (size_t i = 0; i < cots.size(); ++i) {
    REQUIRE((products[i / 64] >> i % 64 & 1) == pads[i].lsb());
    REQUIRE((factors[i / 64] >> i % 64 & 1) == (is_sender ? pads[i] ^ others[i] : cots[i]).lsb());
  }
}

}  // namespace
}  // namespace halftree::crypto
