#include "halftree/core/crypto/hash_each.hpp"

#include "halftree/core/crypto/random.hpp"
#include "testing/catch.hpp"

namespace halftree::crypto {
namespace {

template <size_t kBytes>
void check_against_openssl(const std::vector<size_t>& sizes) {
  Prg random(Block{sizes[0], kBytes});
  std::vector<std::vector<uint8_t>> texts;
  for (const size_t size : sizes) random.fill(texts.emplace_back(size));
  const std::vector<Bytes> messages(texts.begin(), texts.end());
  std::vector<std::array<uint8_t, kBytes>> digests(sizes.size());
  hash_each<kBytes>("each", messages, digests);
  for (size_t i = 0; i < sizes.size(); ++i) {
    CAPTURE(kBytes, i, sizes[i]);
    REQUIRE(digests[i] == Sha2<kBytes>("each").append(messages[i]).finish());
  }
}

TEST_CASE("Messages hashed together have OpenSSL's digests, at every length of padding",
          "[crypto]") {
  for (size_t size = 0; size < 400; ++size) {
    check_against_openssl<48>(std::vector<size_t>(4, size));
    check_against_openssl<64>(std::vector<size_t>(5, size));
  }
}

TEST_CASE("Messages of mixed sizes keep their places", "[crypto][vectors]") {
  const std::vector<size_t> sizes = {300, 300, 300, 7, 999, 999, 999, 999, 999, 0, 300};
  check_against_openssl<32>(sizes);
  check_against_openssl<48>(sizes);
  check_against_openssl<64>(sizes);
}

}  // namespace
}  // namespace halftree::crypto
