#include "halftree/jobs/values/row_printer.hpp"

#include "halftree/jobs/inert.hpp"

namespace halftree::jobs {
namespace {

constexpr size_t kWriteBytes = size_t{64} << 10;

}  // namespace

void RowPrinter::print(std::string_view text) {
  if (is_terminal_) {
    held_.append(bytes_of(inert(text, "\t")));
  } else {
    held_.append(bytes_of(text));
  }
  held_.push_back('\n');
  if (is_terminal_ || held_.size() >= kWriteBytes) flush();
}

void RowPrinter::flush() {
  if (!held_.empty()) output_.write({held_});
  held_.clear();
}

}  // namespace halftree::jobs
