// The numbers on a line. They may be secret, so a message names a number and never shows it.
#pragma once

#include <optional>
#include <string_view>

#include "halftree/core/arith/group.hpp"
#include "halftree/core/base/block.hpp"
#include "halftree/schemes/fss/shape.hpp"

namespace halftree::jobs {

/// Splits at spaces, tabs, commas or semicolons, and takes off a spreadsheet's quotes. Where one
/// number alone would be a whole line, get it from a LineSplitter.
class Fields {
 public:
  explicit Fields(std::string_view line) : rest_(line) {}

  /// Nothing after the last field. Throws BadInput at an empty cell before a filled one, at a
  /// second kind of separator, and at a zero-padded number after a comma.
  std::optional<std::string_view> next();

  /// The first field of a line that is known to have one.
  std::string_view first() { return next().value_or(""); }

  /// BETA, which is `fallback` if the line ends here. Throws BadInput if its cell is empty.
  std::string_view beta_or(std::string_view fallback);

 private:
  std::string_view rest_;
  std::string_view separator_;  // Of the gaps so far.
  bool started_ = false;
};

/// Splits the lines of one file, in order.
class LineSplitter {
 public:
  /// Throws BadInput if `line` could be one whole number as well as several, as "12,345" and "7,0"
  /// could, unless an earlier line has shown that commas separate.
  Fields operator()(std::string_view line);

 private:
  bool commas_separate_ = false;
};

/// These throw BadInput, with `what` as the name of the number.
///@{
Index parse_point(std::string_view field, unsigned bits, std::string_view what);
void parse_element(std::string_view field, const arith::Group& group, std::string_view what,
                   MutableBytes element);
///@}

/// The line ALPHA [BETA], where BETA is `fallback` if it is left out. Throws BadInput.
Index parse_point_line(Fields fields, const fss::Shape& shape, std::string_view fallback,
                       MutableBytes beta);

}  // namespace halftree::jobs
