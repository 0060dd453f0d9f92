#include "halftree/io/items/words.hpp"

#include "halftree/io/items/ascii.hpp"
#include "halftree/io/items/unicode.hpp"

namespace halftree::items {
namespace {

// Each list has a bar before and after each of its words.
bool is_in(std::string_view list, std::string_view word) {
  if (word.size() >= list.size() || has_any(word, "|")) return false;
  for (size_t at = 0; (at = list.find(word, at + 1)) < list.size() - 1;) {
    if (list[at - 1] == '|' && list[at + word.size()] == '|') return true;
  }
  return false;
}

// In lower case, without spaces and punctuation.
std::string squeezed(std::string_view text) {
  std::string letters;
  for (const char c : text) {
    if (is_letter(c) || is_digit(c) || is_beyond_ascii(c)) letters += lower(c);
  }
  return letters;
}

constexpr std::string_view kNameHeadings =
    "|name|names|surname|surnames|forename|firstname|lastname|fullname|givenname|familyname|"
    "company|companies|companyname|organisation|organization|employer|nachname|vorname|firma|"
    "prénom|prenom|apellido|apellidos|cognome|";

constexpr std::string_view kOtherHeadings =
    "|email|emails|emailaddress|emailaddresses|phonenumber|dateofbirth|id|ids|userid|customerid|"
    "memberid|accountid|username|usernames|sku|uuid|guid|keyword|keywords|code|reference|"
    "identifier|";

}  // namespace

bool is_word(std::string_view cell) {
  const auto is_mark = [](char c) { return is_digit(c) || c == '@'; };
  return std::ranges::none_of(cell, is_mark) && !trimmed(cell).empty();
}

bool is_heading(std::string_view cell) {
  const std::string word = squeezed(cell);
  return is_word(cell) && (is_in(kNameHeadings, word) || is_in(kOtherHeadings, word));
}

Kind kind_under(std::string_view heading) {
  const std::string word = squeezed(heading);
  const auto has = [&](auto... parts) { return ((word.find(parts) != kNowhere) || ...); };
  if (word.ends_with("id")) return Kind::text;
  if (is_in(kNameHeadings, word) ||
      (word.ends_with("name") && !has("user", "login", "account", "file", "path", "host", "key")))
    return Kind::name;
  if (has("email")) return Kind::email;
  if (has("phone", "mobile", "msisdn", "telefon") || is_in("|tel|cell|fax|", word))
    return Kind::phone;
  if (has("birth") || word.starts_with("date") || word.ends_with("date") || word == "dob")
    return Kind::date;
  return Kind::text;
}

// Letter case counts, as Null and Nan are names.
bool is_missing(std::string_view text) {
  return text.size() <= 12 && !text.empty() && !is_digits(text) &&
         is_in(
             "|NULL|null|(null)|[NULL]|<null>|\\N|NA|N/A|n/a|<NA>|#NA|#N/A|#N/A N/A|None|NaT|nan|"
             "NaN|-nan|-NaN|1.#IND|-1.#IND|1.#QNAN|-1.#QNAN|#NULL!|#VALUE!|#REF!|#NAME?|#NUM!|"
             "#DIV/0!|#NV|#N/D|#N/B|#WERT!|#VALEUR!|#Н/Д|",
             text);
}

bool says_nothing(std::string_view text, Kind kind) {
  const std::string word = squeezed(text);
  if (kind == Kind::name && is_in("|null|nil|na|nan|nat|blank|", word) && !has_any(text, "/."))
    return false;
  return word.find_first_not_of('0') == kNowhere ||
         is_in(
             "|null|nil|none|na|nan|nat|unknown|undefined|missing|empty|blank|tbd|notavailable|"
             "notapplicable|notprovided|",
             word);
}

}  // namespace halftree::items
