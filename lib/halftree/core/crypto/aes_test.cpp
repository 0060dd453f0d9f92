#include "halftree/core/crypto/aes.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>

#include "testing/buffer.hpp"
#include "testing/catch.hpp"

namespace halftree::crypto {
namespace {

using namespace testing;

void check_encryption(const std::string& key, const std::string& plaintext,
                      const std::string& ciphertext) {
  CAPTURE(key, plaintext);
  Blocks blocks = blocks_of(from_hex(plaintext));
  Aes(from_hex(key)).encrypt(blocks);
  REQUIRE(blocks == blocks_of(from_hex(ciphertext)));
}

// Checks each case of a response file by encrypting, whatever its section, and returns their
// number.
size_t check_responses(const std::filesystem::path& path) {
  CAPTURE(path.string());
  std::ifstream file(path);
  std::map<std::string, std::string> fields;
  size_t cases = 0;
  for (std::string word, equals; file >> word;) {
    if (word != "KEY" && word != "PLAINTEXT" && word != "CIPHERTEXT") continue;
    file >> equals >> fields[word];
    if (fields.size() < 3) continue;
    check_encryption(fields["KEY"], fields["PLAINTEXT"], fields["CIPHERTEXT"]);
    fields.clear();
    ++cases;
  }
  return cases;
}

TEST_CASE("AES gives the examples of FIPS 197, Appendix C", "[crypto][vectors]") {
  const std::string key = "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f";
  const std::string plaintext = "00112233445566778899aabbccddeeff";
  check_encryption(key.substr(0, 32), plaintext, "69c4e0d86a7b0430d8cdb78070b4c55a");
  check_encryption(key.substr(0, 48), plaintext, "dda97ca4864cdfe06eaf70a0ec0d7191");
  check_encryption(key, plaintext, "8ea2b7ca516745bfeafc49904b496089");
}

TEST_CASE("AES passes NIST's ECB files", "[public]") {
  const char* const folder = std::getenv("HALFTREE_PUBLIC_DATA");
  if (folder == nullptr || *folder == '\0') return report_skip("HALFTREE_PUBLIC_DATA is not set");
  size_t cases = 0;
  for (const char* test : {"GFSbox", "KeySbox", "MMT", "VarKey", "VarTxt"}) {
    for (const int key_bits : {128, 192, 256}) {
      cases += check_responses(concat(folder, "/aes/ECB", test, key_bits, ".rsp"));
    }
  }
  CHECK(cases == 2138);
}

TEST_CASE("AES takes no other size of key", "[crypto]") {
  const Buffer key(GENERATE(0, 15, 17, 33));
  CHECK_THROWS_AS(Aes(key), std::logic_error);
}

}  // namespace
}  // namespace halftree::crypto
