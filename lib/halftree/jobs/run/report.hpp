// Named values in order, printed for people or as JSON.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace halftree::jobs {

struct NamedValue;
using Report = std::vector<NamedValue>;

struct NamedValue {
  std::string name;
  std::variant<uint64_t, double, std::string, Report, std::vector<Report>> value;
};

/// One object, and a line end.
std::string to_json(const Report& report);

/// A line `name: value` for each field.
std::string to_lines(const Report& report);

}  // namespace halftree::jobs
