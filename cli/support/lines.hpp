// Lines of a text file as people save it: with a byte order mark, in UTF-8 or UTF-16, ending in LF,
// CRLF or CR, and with or without a last line end.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "halftree/base/secret.hpp"
#include "halftree/file/input.hpp"
#include "support/charset.hpp"

namespace halftree::cli {

/// Whether a reader may wait for input. A batch waits for its first line only, and so is answered
/// while the writer of a pipe is still thinking about the next.
enum class Wait : bool { no, yes };

/// `text` without any of the characters `padding` at its ends.
inline std::string_view stripped(std::string_view text, std::string_view padding) {
  text.remove_prefix(std::min(text.find_first_not_of(padding), text.size()));
  return text.substr(0, text.find_last_not_of(padding) + 1);
}

class LineReader {
 public:
  static constexpr size_t kMaxLineBytes = size_t{1} << 20;

  /// `input` must outlive this. With no `charset`, it is UTF-8 unless a byte order mark says not.
  explicit LineReader(file::Input& input, std::optional<Charset> charset = std::nullopt)
      : input_(input), charset_(charset) {}

  /// The next line in UTF-8, without its end, and valid until the next call. Gives nothing at the
  /// end of the input, or if that would take waiting.
  std::optional<std::string_view> next(Wait wait);

  /// As `next`, but passes over lines of only spaces and separators.
  std::optional<std::string_view> next_filled(Wait wait);

  /// The number of the last line given, from 1.
  uint64_t number() const { return number_; }

  /// What ended the line before that one: LF, CRLF or CR.
  std::string_view previous_end() const { return previous_end_; }

  /// "FILE, line N", for messages.
  std::string place() const;

 private:
  Charset detect_charset();

  file::Input& input_;
  std::optional<Charset> charset_;
  uint64_t number_ = 0;
  std::string_view end_, previous_end_;  // A CR in end_ may yet turn out to be a CRLF.
  SecretBytes converted_;
};

}  // namespace halftree::cli
