#include "halftree/io/items/decoder.hpp"

#include <string>
#include <utility>

#include "halftree/core/base/error.hpp"
#include "testing/catch.hpp"

namespace halftree::items {
namespace {

using namespace std::string_view_literals;

/// The encoding and the text, with "!" after it if it is malformed. Pieces of any size must agree.
std::string decoded(std::string_view charset, std::string_view text) {
  std::string first;
  for (size_t piece = 1; piece <= text.size() + 1; ++piece) {
    Decoder decoder(charset);
    SecretBytes out;
    out.append(bytes_of(": "sv));
    for (size_t at = 0; at < text.size(); at += piece) {
      decoder.decode(bytes_of(text.substr(at, piece)), false, out);
    }
    const bool is_good = decoder.decode({}, true, out);
    const auto all = std::string(decoder.name()).append(text_of(out)).append(is_good ? "" : "!");
    if (piece == 1) first = all;
    CHECK(all == first);
  }
  return first;
}

TEST_CASE("Encodings give known text", "[items][vectors]") {
  CHECK(decoded("utf-8", "") == "UTF-8: ");
  CHECK(decoded("utf-8", "é€😀\r\n") == "UTF-8: é€😀\r\n");
  CHECK(decoded("utf-16le", "a\0\x3d\xd8\0\xde"sv) == "UTF-16LE: a😀");
  CHECK(decoded("utf-16be", "\0a\x20\xac"sv) == "UTF-16BE: a€");
  CHECK(decoded("latin1", "\xe9\x80\x80\x80") == "windows-1252: é€€€");
  CHECK(decoded("windows-1251", "\xc4\xe0") == "windows-1251: Да");
  CHECK(decoded("shift_jis", "\x93\xfa\x96\x7b") == "Shift_JIS: 日本");
  CHECK(decoded("gb18030", "\xd6\xd0\x94\x39\xfc\x36") == "gb18030: 中😀");
}

TEST_CASE("A byte order mark overrides the charset, and only the first is dropped", "[items]") {
  CHECK(decoded("latin1", "\ufeffé\ufeff") == "UTF-8: é\ufeff");
  CHECK(decoded("utf-8", "\xff\xfe\xe9\0"sv) == "UTF-16LE: é");
  CHECK(decoded("utf-16le", "\xfe\xff\0\xe9"sv) == "UTF-16BE: é");
  CHECK(decoded("latin1", "\xef\xbb") == "windows-1252: ï»");
  CHECK(decoded("latin1", "\xef\xbb\x80") == "windows-1252: ï»€");
}

TEST_CASE("Decoding stops at a malformed sequence", "[items]") {
  CHECK(decoded("utf-8", "one\nJos\xe9\nthree") == "UTF-8: one\nJos!");
  CHECK(decoded("utf-8", "x\xe2\x82") == "UTF-8: x!");
  CHECK(decoded("utf-8", "x\xc0\xaf") == "UTF-8: x!");
  CHECK(decoded("utf-8", "x\xed\xa0\x80") == "UTF-8: x!");
  CHECK(decoded("utf-8", "\xef\xbbx") == "UTF-8: !");
  CHECK(decoded("utf-16le", "x\0y"sv) == "UTF-16LE: x!");
  CHECK(decoded("utf-16le", "x\0\x3d\xd8y\0"sv) == "UTF-16LE: x!");
}

TEST_CASE("Any short start is decoded alike in pieces", "[items]") {
  constexpr auto kBytes = "\0\x1b\x30\x81\xbb\xbf\xd8\xef\xfe\xff"sv;
  for (const char* charset : {"utf-8", "utf-16le", "utf-16be", "windows-874", "gb18030", "big5",
                              "euc-jp", "euc-kr", "shift_jis", "iso-2022-jp"}) {
    for (size_t n = 0; n < 1000; ++n) {
      decoded(charset, std::string{kBytes[n / 100], kBytes[n / 10 % 10], kBytes[n % 10]});
    }
  }
}

TEST_CASE("A decoder moves within a character, and stays at its end", "[items]") {
  Decoder first;
  SecretBytes out;
  CHECK(first.decode(bytes_of("\xc3"sv), false, out));
  Decoder second = std::move(first);
  CHECK(second.decode(bytes_of("\xa9"sv), true, out));
  CHECK(second.decode({}, true, out));
  CHECK(text_of(out) == "é");
}

TEST_CASE("Charsets have several spellings", "[items]") {
  for (const char* name : {"latin-1", "Latin_1", "ISO-8859-1", "cp-1252", "windows1252"}) {
    CHECK(Decoder(name).name() == "windows-1252");
  }
  CHECK(Decoder("UTF_8").name() == "UTF-8");
  CHECK(Decoder("utf16le").name() == "UTF-16LE");
  CHECK(Decoder("utf-16-be").name() == "UTF-16BE");
  CHECK(Decoder("euc_kr").name() == "EUC-KR");
  for (const char* name : {"", "mixed", "utf-32", "replacement", "iso-2022-kr", "\xff"}) {
    CHECK_THROWS_AS(Decoder(name), BadInput);
  }
}

}  // namespace
}  // namespace halftree::items
