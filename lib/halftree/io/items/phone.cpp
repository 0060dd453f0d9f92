#include "halftree/io/items/phone.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "halftree/core/base/error.hpp"

// Defined in shim/src/phone.rs.
extern "C" {
struct PhonePlan {
  uint32_t lengths;        ///< Bit n is set if a national number can have n digits.
  uint32_t local_lengths;  ///< The same, for one that lacks its area code.
  uint16_t code;
  bool has_trunk_zero;
};

const PhonePlan* halftree_phone_plan(const char* name, size_t size);
size_t halftree_phone_exit(const PhonePlan* plan, const char* digits, size_t size);
size_t halftree_phone_strip(const PhonePlan* plan, const char* digits, size_t size, char* output);
bool halftree_phone_assigned(const PhonePlan* plan, const char* digits, size_t size);
}

namespace halftree::items {
namespace {

/// More than any number has, with all its prefixes.
constexpr size_t kTooManyDigits = 32;

/// Some plans assign ranges this long, but for the extensions of a switchboard.
constexpr size_t kRareNationalDigits = 12;

bool has_length(uint64_t lengths, std::string_view digits) {
  return (lengths >> digits.size() & 1) != 0;
}

/// A country, and a national number in it.
struct Number {
  const PhonePlan* plan;
  std::string digits;

  bool is_assigned() const { return halftree_phone_assigned(plan, digits.data(), digits.size()); }

  bool is_possible() const {
    const bool is_doubtful = has_length(plan->local_lengths, digits) ||
                             (plan->has_trunk_zero && digits.starts_with('0'));
    return has_length(plan->lengths, digits) && (!is_doubtful || is_assigned());
  }

  std::string e164() const { return '+' + std::to_string(plan->code) + digits; }
};

const PhonePlan* plan_of(std::string_view region_or_code) {
  return halftree_phone_plan(region_or_code.data(), region_or_code.size());
}

/// Drops a trunk prefix, unless it is the start of the number, as 8 is in Russia's 800.
std::optional<Number> read_national(const PhonePlan* plan, std::string_view digits) {
  std::array<char, kTooManyDigits> rest;
  const size_t size = halftree_phone_strip(plan, digits.data(), digits.size(), rest.data());
  const Number stripped{plan, {rest.data(), size}};
  const Number whole{plan, std::string(digits)};
  if (!stripped.is_possible()) return whole.is_possible() ? std::optional(whole) : std::nullopt;
  const bool has_trunk_zero = plan->has_trunk_zero && digits.starts_with('0');
  return !has_trunk_zero && whole.is_possible() && whole.is_assigned() ? whole : stripped;
}

std::optional<Number> read_international(std::string_view digits) {
  // No country code is the start of another.
  for (size_t size = 1; size <= 3 && size < digits.size(); ++size) {
    const PhonePlan* const plan = plan_of(digits.substr(0, size));
    if (plan != nullptr) return read_national(plan, digits.substr(size));
  }
  return std::nullopt;
}

std::optional<Number> read_dialled(const PhonePlan* plan, std::string_view digits) {
  std::optional<Number> national = read_national(plan, digits);
  if (const size_t exit = halftree_phone_exit(plan, digits.data(), digits.size()); exit > 0) {
    const std::optional<Number> abroad = read_international(digits.substr(exit));
    return !abroad && national && national->is_assigned() ? national : abroad;
  }
  if (!national) {
    return has_length(plan->local_lengths, digits) ? std::nullopt : read_international(digits);
  }
  // Where lengths vary, as in Germany, a number with its own country code has a possible one.
  if (digits.starts_with(std::to_string(plan->code)) &&
      (digits.size() >= kRareNationalDigits || !national->is_assigned())) {
    std::optional<Number> own = read_international(digits);
    if (own && own->is_assigned()) return own;
  }
  return national;
}

}  // namespace

bool is_region(std::string_view region) {
  return region.size() == 2 && region[0] >= 'A' && plan_of(region) != nullptr;
}

std::optional<std::string> to_e164(std::string_view dialled, std::string_view region) {
  expects(region.empty() || is_region(region), "the region has a numbering plan");
  const bool has_plus = dialled.starts_with('+');
  const std::string_view digits = dialled.substr(has_plus ? 1 : 0);
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  if (digits.size() >= kTooManyDigits || !std::ranges::all_of(digits, is_digit))
    return std::nullopt;

  std::optional<Number> number;
  if (has_plus) {
    number = read_international(digits);
  } else if (!region.empty()) {
    number = read_dialled(plan_of(region), digits);
  } else if (digits.starts_with("00")) {
    number = read_international(digits.substr(2));
  }
  if (!number) return std::nullopt;

  // What would lose a second prefix is no number.
  std::string result = number->e164();
  if (result == dialled) return result;
  const std::optional<Number> again = read_international(std::string_view(result).substr(1));
  return again && again->digits == number->digits ? std::optional(result) : std::nullopt;
}

}  // namespace halftree::items
