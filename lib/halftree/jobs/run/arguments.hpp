// A job's options as typed values. Whatever is wrong with one throws BadInput, and names it.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "halftree/core/base/error.hpp"
#include "halftree/jobs/job.hpp"

namespace halftree::jobs {

/// An option, as messages name it.
inline std::string option_name(std::string_view option) { return concat('`', option, '`'); }

class Arguments {
 public:
  /// Refuses values that no option takes.
  Arguments(Options options, Given given, bool has_standard_streams = false);

  const Options& options() const { return options_; }

  bool declares(std::string_view name) const;

  /// Whether the user gave the option.
  bool has(std::string_view name) const;

  /// Its values: those given, or else its fallback if it has one.
  std::vector<std::string> texts(std::string_view name) const;
  std::string text(std::string_view name) const;
  std::optional<std::string> optional_text(std::string_view name) const {
    return has(name) ? std::optional(text(name)) : std::nullopt;
  }

  /// The same for an input.
  std::vector<file::Source> sources(std::string_view name) const;
  file::Source source(std::string_view name) const;

  uint64_t number(std::string_view name, uint64_t least, uint64_t most) const;

  /// A number of bytes, which may end in K, M, G or T for a power of 1024.
  uint64_t size(std::string_view name, uint64_t least, uint64_t most) const;

  template <class T>
  T choice(std::string_view name,
           std::initializer_list<std::pair<std::string_view, T>> choices) const {
    const std::string chosen = text(name);
    std::string words;
    for (const auto& [word, value] : choices) {
      if (word == chosen) return value;
      words += concat(words.empty() ? "" : ", ", word);
    }
    throw BadInput(option_name(name), " cannot be '", chosen, "'; use one of: ", words);
  }

  /// Refuses two of `names` together.
  void at_most_one(std::initializer_list<std::string_view> names) const;
  /// Refuses `name` without `other`.
  void needs(std::string_view name, std::string_view other) const;

 protected:
  bool has_standard_streams() const { return has_standard_streams_; }

 private:
  const Option& declared(std::string_view name) const;

  Options options_;
  Given given_;
  bool has_standard_streams_;
};

}  // namespace halftree::jobs
