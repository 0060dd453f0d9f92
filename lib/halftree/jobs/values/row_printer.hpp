// Prints rows of a set. A file or a pipe gets them byte for byte. A terminal gets them with control
// characters other than tabs spelled out, since a row may come from anyone.
#pragma once

#include <string_view>

#include "halftree/core/base/secret.hpp"
#include "halftree/io/file/output.hpp"

namespace halftree::jobs {

class RowPrinter {
 public:
  /// `output` must outlive this.
  explicit RowPrinter(file::Output& output) : output_(output), is_terminal_(output.is_terminal()) {}

  /// Prints `text` and a line feed, perhaps not before `flush`.
  void print(std::string_view text);

  /// Writes what is held back. The destructor does not, as that could fail.
  void flush();

 private:
  file::Output& output_;
  bool is_terminal_;
  SecretBytes held_;
};

}  // namespace halftree::jobs
