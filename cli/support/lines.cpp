#include "support/lines.hpp"

namespace halftree::cli {
namespace {

// The offset of the first line end at or after `from`, or else of the end of the whole units.
size_t find_end(Charset charset, Bytes text, size_t from) {
  constexpr uint64_t kEachByte = 0x0101010101010101;
  const size_t step = unit_bytes(charset);
  size_t at = from;
  while (at + step <= text.size()) {
    if (step == 1 && at + 8 <= text.size()) {
      // Goes to the first of eight bytes that is a carriage return or lower.
      const auto eight = load<uint64_t>(&text[at]);
      const uint64_t low = (eight - ('\r' + 1) * kEachByte) & ~eight & 0x80 * kEachByte;
      at += static_cast<size_t>(std::countr_zero(low)) / 8;
      if (low == 0) continue;
    }
    if (const unsigned unit = unit_at(charset, text, at); unit == '\n' || unit == '\r') break;
    at += step;
  }
  return at;
}

}  // namespace

Charset LineReader::detect_charset() {
  const Bytes first = input_.peek(1);
  const Bytes start = !first.empty() && first[0] >= 0xfe ? input_.peek(2) : first;
  return marked_charset(start).value_or(Charset::utf8);
}

std::optional<std::string_view> LineReader::next(Wait wait) {
  if (!charset_) charset_ = detect_charset();
  const Charset charset = *charset_;
  const size_t unit = unit_bytes(charset);
  Bytes text = input_.window();
  size_t end = 0;
  for (;;) {
    if (end_ == "\r" && text.size() >= unit && unit_at(charset, text, 0) == '\n') {
      end_ = "\r\n";
      input_.consume(unit);
      text = input_.window();
    }
    end = find_end(charset, text, end);
    if (end > kMaxLineBytes) {
      ++number_;
      throw BadInput(place(), ": it is longer than 1 MiB; is this the right file?");
    }
    if (end + unit <= text.size()) break;
    if (wait == Wait::no) return std::nullopt;
    const size_t held = text.size();
    text = input_.peek(held + 1);
    if (text.size() > held) continue;
    if (held == 0) return std::nullopt;
    end = held;
    break;
  }

  ++number_;
  previous_end_ = end_;
  end_ = end + unit <= text.size() && unit_at(charset, text, end) == '\r' ? "\r" : "\n";
  input_.consume(std::min(end + unit, text.size()));
  std::optional<std::string_view> line = to_utf8(charset, text.first(end), converted_);
  if (!line) throw BadInput(place(), ": it is not valid UTF-16; save the file as UTF-8");
  // On any line, since files that start with one may have been joined.
  if (line->starts_with(kByteOrderMark)) line->remove_prefix(kByteOrderMark.size());
  return line;
}

std::optional<std::string_view> LineReader::next_filled(Wait wait) {
  while (const std::optional<std::string_view> line = next(wait)) {
    for (const char c : *line) {
      if (c != ' ' && c != '\t' && c != ',' && c != ';' && c != '"') return line;
    }
  }
  return std::nullopt;
}

std::string LineReader::place() const { return concat(input_.name(), ", line ", number_); }

}  // namespace halftree::cli
