#include "halftree/io/items/phone.hpp"

#include <random>

#include "testing/catch.hpp"

namespace halftree::items {
namespace {

std::string read(std::string_view dialled, std::string_view region = "") {
  return to_e164(dialled, region).value_or("none");
}

TEST_CASE("Regions are codes in upper case", "[items]") {
  for (const char* region : {"US", "GB", "IT", "JE", "XK"}) CHECK(is_region(region));
  for (const char* other : {"", "us", "UK", "ZZ", "USA", "44", "001"}) CHECK(!is_region(other));
}

TEST_CASE("A trunk prefix is dropped", "[items][vectors]") {
  CHECK(read("+4402079460000") == "+442079460000");
  CHECK(read("02079460000", "GB") == "+442079460000");
  CHECK(read("2079460000", "GB") == "+442079460000");
  CHECK(read("14155550123", "US") == "+14155550123");
  CHECK(read("88001234567", "RU") == "+78001234567");
  CHECK(read("06201234567", "HU") == "+36201234567");
  CHECK(read("0111523456789", "AR") == "+5491123456789");
  CHECK(read("01511961234567", "BR") == "+5511961234567");
}

TEST_CASE("Digits that only look like a prefix stay", "[items][vectors]") {
  CHECK(read("0212345678", "IT") == "+390212345678");
  CHECK(read("+390212345678", "GB") == "+390212345678");
  CHECK(read("3931234567", "IT") == "+393931234567");
  CHECK(read("+2250123456789", "FR") == "+2250123456789");
  CHECK(read("+78001234567") == "+78001234567");
  CHECK(read("+3758011234567") == "+3758011234567");
  CHECK(read("+33123456789", "US") == "+33123456789");
}

TEST_CASE("A plus may be dialled, or lost", "[items][vectors]") {
  CHECK(read("011442079460000", "US") == "+442079460000");
  CHECK(read("0014155550123", "GB") == "+14155550123");
  CHECK(read("0011442079460000", "AU") == "+442079460000");
  CHECK(read("00442079460000") == "+442079460000");
  CHECK(read("442079460000", "US") == "+442079460000");
  CHECK(read("442079460000", "GB") == "+442079460000");
  CHECK(read("4915123456789", "DE") == "+4915123456789");
  CHECK(read("492112345", "DE") == "+49492112345");   // Emden's area code starts with 49.
  CHECK(read("4722123456", "US") == "+14722123456");  // With a plus, it would be in Oslo.
  CHECK(read("442079460000") == "none");
}

TEST_CASE("A number needs a possible length, and no assigned range", "[items]") {
  CHECK(read("5555550123", "US") == "+15555550123");
  CHECK(read("07700900123", "GB") == "+447700900123");
  CHECK(read("+80012345678") == "+80012345678");
  for (const char* bad :
       {"", "+", "+1", "+1415555012", "+141555501234", "+9991234567", "+0", "x"}) {
    CHECK(read(bad, "US") == "none");
  }
  CHECK(read("012345678", "FR") == "none");
  CHECK(read(std::string(100000, '1'), "US") == "none");
}

TEST_CASE("A local number is refused, since each town has one like it", "[items]") {
  CHECK(read("5550123", "US") == "none");
  CHECK(read("5550123", "CA") == "none");
  CHECK(read("4960000", "GB") == "none");
  CHECK(read("961234567", "BR") == "none");
  CHECK(read("3101234", "CA") == "+13101234");
  CHECK(read("08001111", "GB") == "+448001111");
}

TEST_CASE("A number in E.164 gives itself, in every region", "[items]") {
  std::seed_seq seed{164};
  std::mt19937 random(seed);
  size_t numbers = 0;
  for (char first = 'A'; first <= 'Z'; ++first) {
    for (char second = 'A'; second <= 'Z'; ++second) {
      const std::string region{first, second};
      for (size_t i = 0; is_region(region) && i < 200; ++i) {
        std::string dialled = std::string("+00").substr(random() % 4, random() % 3);
        while (dialled.size() < 5 + i % 12) dialled += static_cast<char>('0' + random() % 10);
        const std::optional<std::string> number = to_e164(dialled, region);
        if (!number) continue;
        ++numbers;
        REQUIRE(read(*number) == *number);
        REQUIRE(read(*number, region) == *number);
      }
    }
  }
  CHECK(numbers > 5000);
}

}  // namespace
}  // namespace halftree::items
