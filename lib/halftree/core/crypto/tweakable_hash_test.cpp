#include "halftree/core/crypto/tweakable_hash.hpp"

#include <set>

#include "halftree/core/kernel/dispatch.hpp"
#include "testing/catch.hpp"
#include "testing/plain.hpp"
#include "testing/plain_field.hpp"

namespace halftree::crypto {
namespace {

using namespace testing;

constexpr Block kKey{5, 6};

template <class Hash>
void check_equation(Block (*equation)(Block key, Block x, uint64_t tweak)) {
  for (const size_t count : {0, 1, 7, 8, 9, 15, 16, 17, 255, 256, 257, 515}) {
    for (const uint64_t first : {uint64_t{0}, (uint64_t{1} << 40) - 3}) {
      const Blocks inputs = SeededRandom().blocks(count);
      Blocks single = inputs;
      Blocks paired = inputs;
      Hash(kKey).apply(first, single);
      Hash(kKey).template apply<2>(first, paired);
      for (size_t i = 0; i < count; ++i) {
        CAPTURE(count, first, i);
        REQUIRE(single[i] == equation(kKey, inputs[i], first + i));
        REQUIRE(paired[i] == equation(kKey, inputs[i], first + i / 2));
      }
    }
  }
}

TEST_CASE("The tweakable hash has an AES key for each tweak", "[crypto]") {
  check_equation<TweakableHash>(plain::tweakable_hash);
}

TEST_CASE("The tweakable hash of format version 1 follows its equation", "[crypto]") {
  check_equation<TweakableHashV1>(plain::tweakable_hash_v1);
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
      {key, 64}, {cots.data(), 2, is_sender ? &delta : nullptr, factors.data(), products.data()});
  for (size_t i = 0; i < cots.size(); ++i) {
    REQUIRE((products[i / 64] >> i % 64 & 1) == pads[i].lsb());
    REQUIRE((factors[i / 64] >> i % 64 & 1) == (is_sender ? pads[i] ^ others[i] : cots[i]).lsb());
  }
}

}  // namespace
}  // namespace halftree::crypto
