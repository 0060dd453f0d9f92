// The known answers are those of Python's unicodedata. cli/commands/set_reader_test.py holds random
// texts to it as well.
#include "halftree/io/items/normalization.hpp"

#include <array>

#include "halftree/core/base/error.hpp"
#include "halftree/io/items/utf8.hpp"
#include "testing/catch.hpp"

namespace halftree::items {
namespace {

std::string normal(const Normalization& normalization, std::string_view text) {
  std::string out = "kept";
  normalization.append(text, out);
  return out.substr(4);
}

std::string normal(std::string_view list, std::string_view text) {
  return normal(Normalization::parse(list), text);
}

std::string utf8_of(std::initializer_list<char32_t> codes) {
  std::string text;
  for (const char32_t code : codes) append_utf8(code, text);
  return text;
}

TEST_CASE("A normalisation has one name and one byte", "[items]") {
  CHECK(Normalization::parse("none").byte() == 0);
  CHECK(Normalization::parse("trim").byte() == 1);
  CHECK(Normalization::parse("nfc").byte() == 2);
  CHECK(Normalization::parse("casefold").byte() == 4);
  CHECK(Normalization::parse("digits").byte() == 8);
  CHECK(Normalization::parse("digits, casefold,trim,nfc,trim").name() ==
        "trim,nfc,casefold,digits");
  for (uint8_t byte = 0; byte < 16; ++byte) {
    CHECK(Normalization::parse(Normalization::from_byte(byte).name()).byte() == byte);
  }
  for (const uint8_t byte : {16, 17, 128})
    CHECK_THROWS_AS(Normalization::from_byte(byte), BadInput);
  for (const char* list : {"", ",", "trim,", "none,trim", "nfd", "trim nfc"}) {
    CHECK_THROWS_AS(Normalization::parse(list), BadInput);
  }
}

TEST_CASE("Normalisations give known answers", "[items][vectors]") {
  struct Known {
    std::string_view list, text, answer;
  };
  constexpr auto kKnown = std::to_array<Known>({
      {"none", " Jose\u0301\t", " Jose\u0301\t"},
      {"trim", " \t\r\n\v\fa b ", "a b"},
      {"trim", "\u00a0\u2007\u202f\u3000é\u00a0é\u0085\u2028\u200b\u2060\ufeff", "é\u00a0é"},
      {"trim", "\u00a0 ", ""},
      {"trim", "\x1f\u00e0", "\x1f\u00e0"},  // Its last byte is that of a no-break space.
      {"nfc", "jose\u0301", "jos\u00e9"},
      {"nfc", "\u212b\u2126", "\u00c5\u03a9"},
      {"nfc", "d\u0307\u0323", "\u1e0d\u0307"},
      {"nfc", "\u0958", "\u0915\u093c"},
      {"nfc", "\u1112\u1161\u11ab", "\ud55c"},
      {"nfc", "\uac00\u11a7\u1100\u1161", "\uac00\u11a7\uac00"},
      {"nfc", "\ufb01\uff21", "\ufb01\uff21"},
      {"casefold", "@AZ[`az{", "@az[`az{"},
      {"casefold", "Stra\u00dfe \u1e9e", "strasse ss"},
      {"casefold", "\u03a3\u03c2\u212a\ufb01", "\u03c3\u03c3kfi"},
      {"casefold", "I\u0130\u0131", "ii\u0307\u0131"},
      {"casefold", "E\u0301", "e\u0301"},
      {"nfc,casefold", "E\u0301\u01f0", "\u00e9\u01f0"},
      {"nfc,casefold", "\u1f88\u0301", "\u1f04\u03b9"},
      {"digits", "+1 (020) 555/01:99", "10205550199"},
      {"digits", "\uff10\uff19 \u0660\u0669 \u06f5 \u0967", "090951"},
      {"digits", "\U0001d7ce\U0001d7d7\U0001d7d8\U0001d7ff", "0909"},
      {"digits", "\u00b2\u00bd\u2460\u4e09", ""},
  });
  for (const auto& [list, text, answer] : kKnown) {
    CAPTURE(list, text);
    CHECK(normal(list, text) == answer);
  }
}

TEST_CASE("Normalising twice changes nothing", "[items]") {
  const auto normalization = Normalization::from_byte(GENERATE(1, 2, 4, 6, 7, 15));
  for (char32_t code = 0; code < 0x20000; ++code) {
    if (code >= 0x3400 && code < 0xf900 && code >> 8 != 0xab && code >> 8 != 0xac) continue;
    for (const std::string& text : {utf8_of({code}), utf8_of({' ', code, 0x345, 0x301, 0x2000})}) {
      const std::string once = normal(normalization, text);
      if (normal(normalization, once) != once) FAIL(normalization.name() << ": " << text);
    }
  }
}

TEST_CASE("ASCII is normalised alike beside other text", "[items]") {
  for (uint8_t byte = 0; byte < 16; ++byte) {
    const auto normalization = Normalization::from_byte(byte);
    for (char32_t code = 0; code < 0x80; ++code) {
      const std::string text = utf8_of({code, '-'});
      REQUIRE(normal(normalization, text + "é") ==
              normal(normalization, text) + normal(normalization, "é"));
    }
  }
}

TEST_CASE("A long run of marks is put in order", "[items]") {
  std::string text = "x", below, above;
  for (int i = 0; i < 200'000; ++i) {
    text += "\u0301\u0323";
    below += "\u0323";
    above += "\u0301";
  }
  CHECK((normal("nfc", text) == "x" + below + above));
}

TEST_CASE("What is not UTF-8 is refused", "[items]") {
  for (const char* text : {"\xff", "\x80", "jos\xe9", "\xc0\xaf", "\xe0\x80\xaf", "\xed\xa0\x80",
                           "\xf4\x90\x80\x80", "12345678\xf0\x9f\x94"}) {
    CHECK_FALSE(is_utf8(text));
    CHECK_THROWS_AS(normal("none", text), BadInput);
  }
}

}  // namespace
}  // namespace halftree::items
