#include "support/arguments.hpp"

#include <algorithm>

#include "halftree/base/number.hpp"

namespace halftree::cli {

const Option& Arguments::declared(std::string_view name) const {
  const auto option = std::ranges::find(options_, name, &Option::name);
  expects(option != options_.end(), "a command reads only the options that it declares");
  return *option;
}

bool Arguments::declares(std::string_view name) const {
  return std::ranges::find(options_, name, &Option::name) != options_.end();
}

bool Arguments::has(std::string_view name) const { return given_.contains(declared(name).name); }

std::vector<std::string> Arguments::texts(std::string_view name) const {
  if (has(name)) return given_.find(name)->second;
  const std::string& fallback = declared(name).fallback;
  return fallback.empty() ? std::vector<std::string>() : std::vector{fallback};
}

std::string Arguments::text(std::string_view name) const {
  const std::vector<std::string> values = texts(name);
  if (values.empty() || values[0].empty()) throw BadInput(name, " needs a value");
  return values[0];
}

uint64_t Arguments::number(std::string_view name, uint64_t least, uint64_t most) const {
  uint64_t value = 0;
  if (parse_word_vartime(text(name), value) != Parsed::ok || value < least || value > most) {
    throw BadInput(name, " takes a whole number from ", least, " to ", most, ", not '", text(name),
                   "'");
  }
  return value;
}

uint64_t Arguments::size(std::string_view name, uint64_t least, uint64_t most) const {
  std::string digits = text(name);
  if (digits.ends_with("iB")) digits.resize(digits.size() - 2);
  const size_t unit = std::string_view("KMGTkmgt").find(digits.empty() ? ' ' : digits.back());
  unsigned shift = 0;
  if (unit == std::string_view::npos) {
    digits = text(name);
  } else {
    shift = 10 * (1 + unit % 4);
    digits.pop_back();
  }
  uint64_t value = 0;
  if (parse_word_vartime(digits, value) != Parsed::ok || value > most >> shift ||
      value << shift < least) {
    throw BadInput(name, " takes a number of bytes from ", least, " to ", most,
                   ", with K, M, G or T for a power of 1024, not '", text(name), "'");
  }
  return value << shift;
}

void Arguments::at_most_one(std::initializer_list<std::string_view> names) const {
  std::string_view first;
  for (const std::string_view name : names) {
    if (!has(name)) continue;
    if (!first.empty()) throw BadInput(first, " and ", name, " do not go together; give one");
    first = name;
  }
}

void Arguments::needs(std::string_view name, std::string_view other) const {
  if (has(name) && !has(other)) throw BadInput(name, " needs ", other, " too");
}

}  // namespace halftree::cli
