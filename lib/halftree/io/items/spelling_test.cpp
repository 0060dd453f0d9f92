#include "halftree/io/items/spelling.hpp"

#include <chrono>
#include <iomanip>
#include <map>
#include <random>

#include "halftree/core/base/error.hpp"
#include "testing/catch.hpp"

namespace halftree::items {
namespace {

using Texts = std::vector<std::string>;

std::string spelled(Kind kind, std::string_view cell, Way way = Way::first,
                    std::string_view region = "US") {
  constexpr std::array kFits = {"no", "", "lacks digits", "lacks century", "lacks region"};
  std::string scratch;
  std::string out;
  const Fit fit = spell(kind, plain(cell, scratch), way, region, out);
  return kFits.at(static_cast<size_t>(fit)) + out;
}

void check_all(Kind kind, const std::string& due, const Texts& cells, Way way = Way::first) {
  for (const std::string& cell : cells) {
    CAPTURE(cell);
    CHECK(spelled(kind, cell, way) == due);
  }
}

TEST_CASE("Addresses have known spellings", "[items][vectors]") {
  check_all(Kind::email, "ann@example.org",
            {"Ann@Example.ORG", "<ann@example.org>", "\"Lee, Ann\" <ann@example.org>",
             "ann@example.org (Ann)", "MAILTO:ann@example.org?subject=x", "'ann@example.org'",
             "Ann <mailto:ann@example.org>;", "ann@example.org.", "ann\uff20example.org",
             "ann@exam\u00adple.org\u200e", "ann@example.org\x1a"});
  check_all(Kind::email, "jos\u00e9@fa\u00df.de", {"JOSE\u0301@FA\u1e9e.DE"});
  check_all(Kind::email, "no",
            {"ann", "@example.org", "ann@", "ann@example", "a@b@example.org", "ann@example.org:x",
             "ann@example.org, bob@example.org", "ann@example.org; Bob <bob@example.org>",
             "{\"a\":\"ann@example.org\"}", "1,ann@example.org", "<", ">", "a@.."});
}

TEST_CASE("Phone numbers have known spellings", "[items][vectors]") {
  check_all(Kind::phone, "+14155550123",
            {"+1 (415) 555-0123", "(415) 555\u20110123", "415.555.0123", "1-415-555-0123",
             "tel:+1-415-555-0123", "'+14155550123", "=\"+14155550123\"", "(+1) 415 555 0123",
             "14155550123.0", "4.155550123E+09", "\uff0b\uff114155550123", "+\u06614155550123"});
  check_all(Kind::phone, "+442079460000", {"+44 (0)20 7946 0000", "011 44 20 7946 0000"});
  check_all(Kind::phone, "+14155550123;ext=12", {"415-555-0123 x12", "+14155550123, Ext. 12"});
  check_all(Kind::phone, "lacks digits", {"1.41556E+10", "1,41556E+10"});
  check_all(Kind::phone, "no", {"12", "call me", "415 555 0123 / 415 555 0124", "1+4155550123"});
  CHECK(spelled(Kind::phone, "(415) 555-0123", {}, "") == "lacks region");
}

TEST_CASE("Numbers have known spellings", "[items][vectors]") {
  check_all(Kind::number, "1001",
            {"1001.0", "01001", "=\"01001\"", "'01001", "+1001", "1,001.00", "1\u202f001", "1'001",
             "1.001E+03", "1.001000000000000000e+03", "\uff11001"});
  check_all(Kind::number, "1234567.5", {"1.234.567,50", "1234567,5"}, Way::second);
  check_all(Kind::number, "1234567", {"12,34,567"});
  check_all(Kind::number, "-0.00015", {"-.000150", "\u22121.5e-04"});
  check_all(Kind::number, "0", {"-0", "000", "0.0"});
  check_all(Kind::number, "100000", {"1e+05"});
  check_all(Kind::number, "lacks digits", {"1.23457E+11", "1E+11", "1.2345678901234568e+16"});
  check_all(Kind::number, "no",
            {"", "-", ".", "1,23", "1.2.3", "12e3", "1 2", "0x10", "1e+", "1-"});
}

TEST_CASE("Dates have known spellings", "[items][vectors]") {
  check_all(Kind::date, "2024-03-25",
            {"2024/3/25", "20240325", "25.03.2024", "25 Mar 2024", "25-MAR-2024", "25MAR2024",
             "Monday, March 25th, 2024", "2024年3月25日", "2024-03-25 00:00:00.000",
             "2024-03-25T00:00:00+02:00", "25/3/2024 12:00:00 AM", "25/03/2024 0:00"});
  check_all(Kind::date, "2024-03-04", {"03/04/2024", "4 Mar 2024", "2024-03-04"}, Way::second);
  check_all(Kind::date, "lacks century", {"25/03/24", "25-Mar-24"});
  check_all(
      Kind::date, "no",
      {"2023-02-29", "03/25/2024", "2024-03-25 10:30", "2024-03-25 12:00", "2024-03", "45376",
       "25/3/2024 1:20 AM", "25 Mar Apr 2024", "0000-00-00", ":", "1/2/99999999999999999999"});
}

TEST_CASE("Digests and names have known spellings", "[items][vectors]") {
  check_all(Kind::digest, "a94a8fe5", {"A94A8FE5", "0xa94a8fe5", "\\xa94a8fe5", "A9:4A:8F:E5"});
  check_all(
      Kind::digest, "123e4567e89b12d3a456426614174000",
      {"{123E4567-E89B-12D3-A456-426614174000}", "urn:uuid:123e4567-e89b-12d3-a456-426614174000"});
  check_all(Kind::digest, "no", {"a94a", "a94a8fe5:12", "2001:db8::ff00:42", "a94a8fg5"});
  check_all(Kind::name, "ann o'lee", {" ANN \u00a0 O\u2019Lee", "\"\uff21nn\to'lee\u200f\""});
  check_all(Kind::name, "strasse", {"Stra\u00dfe"});
  check_all(Kind::name, "no", {"1001", "ann@example.org"});
}

TEST_CASE("A cell shows a kind only if it can hardly be another", "[items]") {
  const std::map<Kind, Texts> shown = {
      {Kind::phone, {"+14155550123", "(415) 555-0123", "415-555-0123", "020 7946 0000"}},
      {Kind::number, {"4155550123", "20240325", "+5", "1.23457E+11", "1234567890123456"}},
      {Kind::date, {"03/04/2024", "25/03/24", "25 Mar 2024"}},
      {Kind::digest, {"a94a8fe5ccb19ba6", "00000000-0000-0000-0000-000000000001"}},
      {Kind::text, {"Ann Lee", "deadbeef", "192.168.100.200", "1.2.10", "012-34-5678", "A-1001"}}};
  for (const auto& [kind, cells] : shown) {
    for (const std::string& cell : cells) {
      CAPTURE(cell);
      CHECK(kind_shown(cell) == kind);
    }
  }
}

// Values of one kind, each in several spellings that are made without the code under test.
class Spellings {
 public:
  Texts of(Kind kind) {
    switch (kind) {
      case Kind::email: {
        const std::string address = concat("a", word("ab.+1"), "@", word("ab"), ".org");
        return {address, upper(address), "A B <" + address + ">", "mailto:" + address};
      }
      case Kind::phone: {
        const std::string area = concat(2 + below(8), below(9), 2 + below(8));
        const std::string line = concat(1000 + below(4));
        return {concat("+1", area, "555", line), concat("(", area, ") 555-", line),
                concat("1.", area, ".555.", line), concat("011 1 ", area, " 555 ", line)};
      }
      case Kind::number: {
        const std::string whole = concat(below(4) * 10 + 10), sign = below(2) == 0 ? "-" : "";
        const std::string low = concat(0, below(2), below(2)), part = below(2) == 0 ? "" : "05";
        return {concat(sign, whole, low, ".", part), concat(sign, "00", whole, low, ".", part, "0"),
                concat(sign, whole, ",", low, ".", part, "00"),
                concat(sign, whole[0], ".", whole[1], low, part, "E+04")};
      }
      case Kind::date: {
        const std::time_t time = std::time_t{86400} * static_cast<std::time_t>(below(1500));
        Texts all;
        for (const char* format :
             {"%F", "%d/%m/%Y", "%e %b %Y", "%A, %B %d, %Y", "%Y%m%d", "%FT%TZ"})
          all.push_back(concat(std::put_time(std::gmtime(&time), format)));
        return all;
      }
      case Kind::digest: {
        const std::string high = word("0ae") + "0000", low = word("01f") + "0000";
        return {high + low, "0x" + upper(high + low), concat("{", high, "-", low, "}")};
      }
      default: {
        const std::string first = word("ab"), last = word("ab-");
        return {first + " " + last, upper(first) + " \u00a0" + last, first + "\t" + upper(last)};
      }
    }
  }

  size_t below(size_t bound) { return random_() % bound; }

  std::string word(std::string_view letters, size_t most = 3) {
    std::string text(1 + below(most), ' ');
    for (char& c : text) c = letters[below(letters.size())];
    return text;
  }

 private:
  static std::string upper(std::string text) {
    for (char& c : text) c = static_cast<char>(std::toupper(c));
    return text;
  }

  std::mt19937 random_{7};  // NOLINT(cert-msc*): it is seeded, to repeat.
};

constexpr std::array kKinds = {Kind::email, Kind::phone,  Kind::number,
                               Kind::date,  Kind::digest, Kind::name};

TEST_CASE("Spellings of one value meet, and those of two never do", "[items]") {
  Spellings random;
  for (const Kind kind : kKinds) {
    std::map<std::string, std::string> values;  // By their form.
    for (int i = 0; i < 1000; ++i) {
      const Texts spellings = random.of(kind);
      const std::string form = spelled(kind, spellings[0]);
      CAPTURE(spellings);
      REQUIRE(values.emplace(form, spellings[0]).first->second == spellings[0]);
      for (const std::string& text : spellings) {
        REQUIRE(spelled(kind, text) == form);
        // NOLINTNEXTLINE(misc-misleading-bidirectional): the second literal closes the first.
        REQUIRE(spelled(kind, "\u202a " + text + "\u202c") == form);
      }
    }
    CHECK(values.size() > 50);
  }
}

TEST_CASE("A form is its own spelling, whatever it came from", "[items]") {
  const Texts pieces = {"\"", "'", "=",      " ",      ",",      ".",      "-",      "0",
                        "1",  "e", "E+",     "x",      "<",      ">",      "(",      ")",
                        ":",  "@", "\u0301", "\u0130", "\u200d", "\uff9e", "\u1e9e", "\u037e"};
  Spellings random;
  for (const Kind kind : kKinds) {
    size_t fitting = 0;
    for (int i = 0; i < 4000; ++i) {
      const Texts spellings = random.of(kind);
      std::string text = spellings[random.below(spellings.size())];
      for (size_t edits = random.below(3); edits-- > 0;) {
        const size_t at = random.below(text.size() + 1);
        if (at == text.size() || (text[at] & 0xc0) != 0x80)
          text.insert(at, pieces[random.below(pieces.size())]);
      }
      const std::string form = spelled(kind, text);
      if (form == "no" || form.starts_with("lacks")) continue;
      CAPTURE(text);
      REQUIRE(spelled(kind, form, Way::first, "") == form);
      ++fitting;
    }
    CHECK(fitting > 1000);
  }
}

}  // namespace
}  // namespace halftree::items
