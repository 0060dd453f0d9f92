#include "halftree/core/crypto/ed25519.hpp"

#include "halftree/core/arith/limbs.hpp"
#include "testing/catch.hpp"
#include "testing/random.hpp"

namespace halftree::crypto::ed25519 {
namespace {

using namespace testing;

TEST_CASE("Ed25519 gives the answers of RFC 8032, section 7.1", "[crypto][vectors]") {
  struct Known {
    std::string seed, key, message, signature;
  };
  for (const Known& known : {
           Known{"9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60",
                 "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a", "",
                 "e5564300c360ac729086e2cc806e828a84877f1eb8e5d974d873e06522490155"
                 "5fb8821590a33bacc61e39701cf9b46bd25bf5f0595bbe24655141438e7a100b"},
           Known{"4ccd089b28ff96da9db6c346ec114e0f5b8a319f35aba624da8cf6ed4fb8a6fb",
                 "3d4017c3e843895a92b70aa74d1b7ebc9c982ccf2ec4968cc0cd55f12af4660c", "72",
                 "92a009a9f0d4cab8720e820b5f642540a2b27b5416503f8fb3762223ebdb69da"
                 "085ac1e43e15996e458f3613d0f11d8c387b2eaeb4302aeeb00d291612bb0c00"},
           Known{"c5aa8df43f9f837bedb7442f31dcb7b166d38535076f094b85ce3a2e0b4458f7",
                 "fc51cd8e6218a1a38da47ed00230f0580816ed13ba3303ac5deb911548908025", "af82",
                 "6291d657deec24024827e69c3abe01a30ce548a284743a445e3680d7db5ac3ac"
                 "18ff9b538d16f290ae67f760984dc6594a7c15e9716ed28dc027beceea1ec40a"},
       }) {
    const auto seed = load<Seed>(from_hex(known.seed).data());
    const Buffer message = from_hex(known.message);
    CHECK(to_hex(public_key_of(seed)) == known.key);
    CHECK(to_hex(sign(seed, message)) == known.signature);
    CHECK(verify(public_key_of(seed), message, sign(seed, message)));
  }
}

TEST_CASE("Ed25519 refuses a change to the key, the message or the signature", "[crypto]") {
  SeededRandom random;
  const auto seed = random.draw<Seed>();
  PublicKey key = public_key_of(seed);
  Buffer message = random.bytes(32);
  Signature signature = sign(seed, message);
  for (const MutableBytes part : {MutableBytes(key), {message}, {signature}}) {
    for (size_t bit = 7; bit < 8 * part.size(); bit += 31) {
      flip_bit(part, bit);
      REQUIRE_FALSE(verify(key, message, signature));
      flip_bit(part, bit);
    }
  }
  CHECK_FALSE(verify(key, Bytes(message).first(31), signature));
  REQUIRE(verify(key, message, signature));

  // S plus the group's order satisfies the same equation.
  auto s = load<arith::Limbs<4>>(&signature[32]);
  arith::add_to(s, arith::Limbs<4>{0x5812631a5cf5d3ed, 0x14def9dea2f79cd6, 0, 1ULL << 60});
  store(&signature[32], s);
  CHECK_FALSE(verify(key, message, signature));
}

}  // namespace
}  // namespace halftree::crypto::ed25519
