// The numbers on a line. They may be secret, so a message names a number and never shows it.
#pragma once

#include <optional>
#include <string_view>

#include "halftree/arith/group.hpp"
#include "halftree/base/block.hpp"
#include "halftree/fss/shape.hpp"

namespace halftree::cli {

/// Splits at spaces, tabs, commas and semicolons, and takes off a spreadsheet's quotes.
class Fields {
 public:
  explicit Fields(std::string_view line) : rest_(line) {}

  /// Nothing after the last field. Throws BadInput at an empty cell before a filled one, and at
  /// what looks like a thousands separator.
  std::optional<std::string_view> next();

  /// The first field of a line that is known to have one.
  std::string_view first() { return next().value_or(""); }

 private:
  std::string_view rest_;
  bool started_ = false;
};

/// These throw BadInput, with `what` as the name of the number.
///@{
Index parse_point(std::string_view field, unsigned bits, std::string_view what);
void parse_element(std::string_view field, const arith::Group& group, std::string_view what,
                   MutableBytes element);
///@}

/// The line ALPHA [BETA], where BETA is `fallback` if it is left out. Throws BadInput.
Index parse_point_line(std::string_view line, const fss::Shape& shape, std::string_view fallback,
                       MutableBytes beta);

}  // namespace halftree::cli
