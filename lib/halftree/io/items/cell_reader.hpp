// Turns the cells of one column into its part of their items, and refuses what cannot be known.
#pragma once

#include <array>
#include <optional>

#include "halftree/io/items/spelling.hpp"

namespace halftree::items {

/// A refusal that follows from the rule as well as from the file. Where a peer chose the rule, it
/// must not see this happen.
struct Misread : BadInput {
  using BadInput::BadInput;
};

/// What one side knows of how its own values are written.
struct Locale {
  std::string region;  ///< Of national phone numbers, or empty.
  std::optional<Way> date_order{};
  std::optional<Way> decimal_mark{};
};

class CellReader {
 public:
  /// `is_vouched` if the user has said what the column is. Text is then never a rounded number.
  CellReader(const Form& form, const Locale& locale, bool is_vouched);

  /// A value such as 03/04/2024 or 1,234 has two readings, and others of its column may have only
  /// one. So each cell is observed first, and none is read while `doubt` gives a line. Both throw
  /// Misread, without the place.
  ///@{
  void observe(std::string_view cell, uint64_t line);
  std::optional<uint64_t> doubt() const;
  [[noreturn]] void refuse_doubt() const;
  ///@}

  enum class Cell : uint8_t { item, misfit, missing, empty };

  /// Appends to `item`, if the cell is one or a misfit, which stays text. Throws Misread.
  Cell read(std::string_view cell, std::string& item);

  /// If the last cell was a number in bare digits: how many of its zeros its spelling lacks.
  std::optional<size_t> padding() const { return padding_; }

 private:
  Cell read_text(std::string_view cell, std::string& item) const;

  Form form_;
  std::string region_;
  bool is_vouched_;
  std::optional<Way> told_;
  std::array<uint64_t, 2> only_{};  // The first line that reads in only this way, or 0.
  uint64_t either_ = 0;             // The first that reads differently in the two.
  std::optional<size_t> padding_;
  std::string scratch_;
};

}  // namespace halftree::items
