#include "halftree/io/file/armor.hpp"

#include <openssl/evp.h>

#include <cctype>

#include "testing/catch.hpp"
#include "testing/random.hpp"

namespace halftree::file {
namespace {

using namespace testing;

std::string word_by_openssl(Bytes bytes) {
  Buffer base64(2 * bytes.size() + 4);
  base64.resize(EVP_EncodeBlock(base64.data(), bytes.data(), static_cast<int>(bytes.size())));
  std::erase(base64, '=');
  std::ranges::replace(base64, '+', '-');
  std::ranges::replace(base64, '/', '_');
  return concat("halftree:", text_of(base64));
}

TEST_CASE("Armor is OpenSSL's base64, in the alphabet for URLs", "[file]") {
  SeededRandom random;
  Armor armor;
  // Lengths fall, so that each word finds the last one's bytes in the buffer.
  for (size_t size = 300; size-- > 0;) {
    const Buffer bytes = random.bytes(size);
    const std::string word = word_by_openssl(bytes);
    REQUIRE(std::string(text_of(armor.wrap(bytes))) == word);
    REQUIRE(copy_of(armor.unwrap(word)) == bytes);
  }
}

TEST_CASE("Any character in any place is refused, or gives a canonical word", "[file]") {
  const size_t size = GENERATE(1, 2, 3, 11, 12, 13, 26);
  const std::string word = word_by_openssl(SeededRandom().bytes(size));
  Armor armor;
  for (size_t at = kArmorPrefix.size(); at < word.size(); ++at) {
    size_t accepted = 0;
    for (int byte = 0; byte < 256; ++byte) {
      CAPTURE(size, at, byte);
      std::string changed = word;
      changed[at] = static_cast<char>(byte);
      const std::string cause = refusal([&] {
        const Bytes bytes = armor.unwrap(changed);
        REQUIRE(word_by_openssl(bytes) == changed);
        ++accepted;
      });
      if (!std::isalnum(byte) && byte != '-' && byte != '_') {
        REQUIRE_THAT(cause, says("a character does not belong"));
      }
    }
    // The last character's spare bits must be zero.
    const size_t spare_bits = at + 1 == word.size() ? 2 * (2 * size % 3) : 0;
    CHECK(accepted == size_t{64} >> spare_bits);
  }
}

TEST_CASE("Words of no possible form are refused", "[file]") {
  const auto cause = [](const std::string& word) { return refusal([&] { Armor().unwrap(word); }); };
  for (const char* word : {"", "halftree", "Halftree:AAAA", " halftree:AAAA", "AAAA"}) {
    CHECK_THAT(cause(word), says("starts with 'halftree:'"));
  }
  for (const size_t length : {1, 5, 17}) {
    CHECK_THAT(cause("halftree:" + std::string(length, 'A')), says("cut short"));
  }
  CHECK_THAT(cause("halftree:AA=="), says("does not belong"));
}

}  // namespace
}  // namespace halftree::file
