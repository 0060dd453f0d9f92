#include "halftree/io/items/rule.hpp"

#include <algorithm>
#include <array>

namespace halftree::items {
namespace {

constexpr std::array<std::string_view, 7> kNames = {"text", "email",  "phone", "number",
                                                    "date", "digest", "name"};
constexpr std::array<std::string_view, 7> kNouns = {
    "text", "an e-mail address", "a phone number", "a number", "a date", "a digest", "a name"};

// The bits of a form's byte. The low four are the steps of text, or else the kind.
constexpr uint8_t kLow = 0x0f;
constexpr uint8_t kText = 0x10;
constexpr uint8_t kOtherKind = 0x20;
constexpr uint8_t kKeepsMissing = 0x80;

}  // namespace

std::string_view name_of(Kind kind) { return kNames.at(static_cast<size_t>(kind)); }

std::string_view noun_of(Kind kind) { return kNouns.at(static_cast<size_t>(kind)); }

Kind kind_named(std::string_view name) {
  const auto* const found = std::ranges::find(kNames, name);
  if (found != kNames.end()) return static_cast<Kind>(found - kNames.begin());
  throw BadInput("`kind` cannot be '", name,
                 "'; use one of: email, phone, number, date, digest, name, text");
}

Form Form::of(Kind kind, bool keeps_missing, std::optional<Normalization> steps) {
  if (kind != Kind::text) return {kind, {}, keeps_missing};
  return {kind, steps.value_or(Normalization::parse(Normalization::kDefault)), keeps_missing};
}

Form Form::from_byte(uint8_t byte) {
  const uint8_t low = byte & kLow;
  Form form{.keeps_missing = (byte & kKeepsMissing) != 0, .is_version_1 = byte == low};
  if ((byte & kOtherKind) == 0) {
    form.steps = Normalization::from_byte(low);
  } else if (low < kNames.size()) {
    form.kind = static_cast<Kind>(low);
  }
  if (form.byte() == byte) return form;
  throw BadInput("its items are of a kind that this version does not know; use a newer halftree");
}

uint8_t Form::byte() const {
  if (is_version_1) return steps.byte();
  return (kind == Kind::text ? kText | steps.byte() : kOtherKind | static_cast<uint8_t>(kind)) |
         (keeps_missing ? kKeepsMissing : 0);
}

std::string Form::name() const {
  return concat(name_of(kind), kind == Kind::text ? concat(" (", steps.name(), ")") : "",
                keeps_missing || is_version_1 ? " with missing values" : "");
}

Rule Rule::read(ByteReader& reader) {
  const Form first = Form::from_byte(reader.read<uint8_t>());
  Rule rule{std::vector(reader.read<uint8_t>(), first)};
  if (rule.forms.empty()) throw BadInput("its items have no columns");
  if (first.is_version_1) return rule;
  for (Form& form : std::span(rule.forms).subspan(1)) {
    form = Form::from_byte(reader.read<uint8_t>());
    if (form.is_version_1) throw BadInput("its columns are of two format versions");
  }
  return rule;
}

void Rule::write(ByteWriter& writer) const {
  expects(!forms.empty() && forms.size() <= kMaxColumns, "a rule has 1 to 255 columns");
  writer.write(forms[0].byte()).write(static_cast<uint8_t>(forms.size()));
  if (is_version_1()) return;
  for (const Form& form : std::span(forms).subspan(1)) writer.write(form.byte());
}

std::string Rule::name() const {
  std::string names;
  for (const Form& form : forms) names += (names.empty() ? "" : ", ") + form.name();
  return names;
}

bool Rule::has_exact_text() const {
  return std::ranges::any_of(forms, [](const Form& form) {
    return form.kind == Kind::text && !form.steps.joins_spellings();
  });
}

std::string Rule::description() const {
  return concat(
      "the items are of the kind ", name(),
      has_exact_text() ? "; text matches only if it is spelled alike, in letter case too" : "");
}

}  // namespace halftree::items
