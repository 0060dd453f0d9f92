#include "halftree/io/items/spelling.hpp"

#include "halftree/io/items/ascii.hpp"
#include "halftree/io/items/lines.hpp"
#include "halftree/io/items/phone.hpp"
#include "halftree/io/items/unicode.hpp"
#include "halftree/io/items/utf8.hpp"

namespace halftree::items {
namespace {

constexpr size_t kLeastPhoneDigits = 7;
constexpr size_t kLeastDigestDigits = 8;

bool is_of_a_word(char c) { return is_letter(c) || is_beyond_ascii(c); }

std::string_view unwrapped(std::string_view text) {
  do {
    text = trimmed(text);
  } while (take_around(text, "=\"", "\"") || take_around(text, "\"", "\"") ||
           take_around(text, "'", "'"));
  return text;
}

bool is_address(std::string_view text) {
  const auto is_in_domain = [](char c) {
    return is_letter(c) || is_digit(c) || is_beyond_ascii(c) || c == '.' || c == '-' || c == '_';
  };
  const auto is_in_mailbox = [&](char c) {
    return is_in_domain(c) || std::string_view("+'&=%#$*!?/^~`").find(c) != kNowhere;
  };
  if (take_while(text, is_in_mailbox).empty() || !take_prefix(text, "@")) return false;
  return std::ranges::all_of(text, is_in_domain) && text.find('.') != kNowhere &&
         text.front() != '.' && text.back() != '.';
}

Fit spell_email(std::string_view text, std::string& out) {
  const size_t open = text.ends_with('>')   ? text.find('<')
                      : text.ends_with(']') ? text.find('[')
                                            : kNowhere;
  if (open != kNowhere) {  // Name <address>, unless the name is a list of other addresses.
    const std::string_view name = text.substr(0, open);
    if (has_any(name, "@") && has_any(name, ",;")) return Fit::no;
    text = stripped(text.substr(open + 1, text.size() - open - 2), " ");
  } else if (text.ends_with(')') && std::ranges::count(text, '@') == 1) {  // address (Name)
    text = text.substr(0, text.find(" ("));
  }
  if (take_prefix(text, "mailto:") || take_prefix(text, "smtp:"))
    text = text.substr(0, text.find('?', text.find('@')));
  take_suffix(text, ".");
  if (!is_address(text)) return Fit::no;

  if (is_ascii(text)) {
    out += text;
    std::ranges::transform(text, out.end() - std::ssize(text), lower);
    return Fit::yes;
  }
  CodePoints codes = code_points_of(text);
  decompose(codes);
  lower_case(codes);
  compose(codes);
  append_code_points(codes, out);
  return Fit::yes;
}

// Takes "x12", "ext. 12" or ";ext=12" off the end, and returns its digits.
std::string_view take_extension(std::string_view& text) {
  const size_t digits = text.find_last_not_of(kDigits) + 1;
  std::string_view rest = stripped(text.substr(0, digits), " .=:");
  if (digits == text.size() ||
      !(take_suffix(rest, "extension") || take_suffix(rest, "ext") || take_suffix(rest, "x")))
    return {};
  return std::exchange(text, stripped(rest, " ,;")).substr(digits);
}

Fit spell_phone(std::string_view text, std::string_view region, std::string& out) {
  std::string dialled;
  // What a spreadsheet or pandas has taken for a number.
  if (has_any(text, "eE") || (text.ends_with(".0") && text.find('.') == text.size() - 2)) {
    for (const Way way : {Way::first, Way::second}) {
      const Fit fit = dialled.empty() ? spell_number(text, way, dialled) : Fit::no;
      if (fit == Fit::lacks_digits) return fit;
    }
    if (!is_digits(dialled)) return Fit::no;
  }
  std::string_view extension;
  if (dialled.empty()) {
    (void)(take_prefix(text, "tel:") || take_prefix(text, "="));
    extension = take_extension(text);
    for (const char c : text) {
      if (is_digit(c) || (c == '+' && dialled.empty())) {
        dialled += c;
      } else if (!has_any(" -./()", {&c, 1})) {
        return Fit::no;
      }
    }
  }
  const std::optional<std::string> number = to_e164(dialled, region);
  if (!number) {
    const bool is_national = dialled.size() >= kLeastPhoneDigits && is_digits(dialled);
    return is_national && region.empty() ? Fit::lacks_region : Fit::no;
  }
  out.append(*number).append(extension.empty() ? "" : ";ext=").append(extension);
  return Fit::yes;
}

Fit spell_digest(std::string_view text, std::string& out) {
  take_around(text, "{", "}");
  (void)(take_prefix(text, "urn:uuid:") || take_prefix(text, "0x") || take_prefix(text, "\\x"));
  const bool is_in_pairs = text.size() % 3 == 2 && text.find_first_of(": ") == 2;
  std::string digits;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = lower(text[i]);
    const bool parts_bytes = is_in_pairs && i % 3 == 2 && c == text[2];
    if (is_digit(c) || (c >= 'a' && c <= 'f')) {
      digits += c;
    } else if (i == 0 || (c != '-' && !parts_bytes)) {
      return Fit::no;
    }
  }
  if (digits.size() < kLeastDigestDigits) return Fit::no;
  out += digits;
  return Fit::yes;
}

Fit spell_name(std::string_view text, std::string& out) {
  static const auto caseless = Normalization::parse("nfc,casefold");
  if (std::ranges::none_of(text, is_of_a_word) || is_address(text)) return Fit::no;
  const auto from = std::ssize(out);
  caseless.append(text, out);
  const auto are_spaces = [](char one, char other) { return one == ' ' && other == ' '; };
  out.erase(std::unique(out.begin() + from, out.end(), are_spaces), out.end());
  return Fit::yes;
}

// Whether it is written as only phone numbers are: +1 415, (415), 415-555-0123 or 020 7946 0000.
bool is_set_as_phone(std::string_view text) {
  std::string shape(text);
  for (char& c : shape) c = is_digit(c) ? '0' : has_any(" -./", {&c, 1}) ? '-' : c;
  const auto digits = static_cast<size_t>(std::ranges::count(shape, '0'));
  if (digits < kLeastPhoneDigits) return false;
  return has_any(text, "+(:") || shape == "000-000-0000" || shape == "0-000-000-0000" ||
         (text[0] == '0' && shape[1] == '0' && digits >= 10 && digits <= 13 && has_any(shape, "-"));
}

}  // namespace

std::string_view plain(std::string_view cell, std::string& scratch) {
  if (!std::ranges::all_of(cell, [](char c) { return c >= ' ' && c <= '~'; })) {
    CodePoints codes = code_points_of(cell);
    simplify(codes);
    decompose(codes);
    compose(codes);
    scratch.clear();
    append_code_points(codes, scratch);
    cell = scratch;
  }
  return unwrapped(cell);
}

Fit spell(Kind kind, std::string_view text, Way way, std::string_view region, std::string& out) {
  if (kind == Kind::name) return spell_name(text, out);
  while (take_suffix(text, ",") || take_suffix(text, ";")) text = unwrapped(text);
  if (kind == Kind::email) return spell_email(text, out);
  take_prefix(text, "'");  // It tells a spreadsheet that digits are text.
  if (kind == Kind::phone) return spell_phone(text, region, out);
  if (kind == Kind::digest) return spell_digest(text, out);
  return kind == Kind::date ? spell_date(text, way, out) : spell_number(text, way, out);
}

bool may_have_two_ways(Kind kind, std::string_view text) {
  if (kind == Kind::number)
    return std::ranges::any_of(text, [](char c) { return c == '.' || c == ','; });
  return kind == Kind::date && !is_digits(text.substr(0, 4));
}

bool fits(Kind kind, std::string_view text, std::string_view region) {
  std::string unused;
  return spell(kind, text, Way::first, region, unused) != Fit::no ||
         spell(kind, text, Way::second, region, unused) != Fit::no;
}

Kind kind_shown(std::string_view text) {
  if (fits(Kind::email, text)) return Kind::email;
  const bool has_letter = std::ranges::any_of(text, is_letter);
  std::string spelled;
  if (spell(Kind::digest, text, {}, {}, spelled) == Fit::yes &&
      spelled.size() >= (has_letter ? 16 : 32))
    return Kind::digest;
  // 1.2.10 is more likely a version, and 10-11-12 a code.
  const bool is_short = spell(Kind::date, text, Way::first, {}, spelled) == Fit::lacks_century;
  if (!is_digits(text) && fits(Kind::date, text) && (!is_short || has_letter || has_any(text, "/")))
    return Kind::date;
  if (!has_any(text, "E") && is_set_as_phone(text) && fits(Kind::phone, text)) return Kind::phone;
  // Three points make an IP address.
  return std::ranges::count(text, '.') < 3 && fits(Kind::number, text) ? Kind::number : Kind::text;
}

bool is_value(std::string_view cell) {
  std::string scratch;
  cell = plain(cell, scratch);
  return has_any(cell, "@") || kind_shown(cell) != Kind::text ||
         (has_any(cell, kDigits) && std::ranges::none_of(cell, is_of_a_word));
}

}  // namespace halftree::items
