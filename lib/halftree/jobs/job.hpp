// How a command describes itself. Parsing, help and the checks on its files follow from this.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace halftree::cli {

class Call;

struct Option {
  enum Trait : uint8_t {
    kRequired = 1,
    kRepeated = 2,
    kInput = 4,  ///< It names a file to read, which no output may then be.
  };

  std::string name;   ///< `--flag`, or the name of a positional argument.
  std::string value;  ///< What help calls its value. Empty for a switch or a positional argument.
  std::string help;
  unsigned traits = 0;
  std::string fallback = {};  ///< NOLINT(*-redundant-member-init): its value when not given.

  bool is_positional() const { return !name.starts_with('-'); }
};

using Options = std::vector<Option>;

inline Options operator+(Options first, const Options& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

struct Command {
  std::string name;
  std::string summary;
  std::string example;
  Options options;  ///< Its own. Those of every command come after them.
  void (*run)(Call& call);
};

/// The values that were given for each option. A switch has one, which is empty.
using Given = std::map<std::string, std::vector<std::string>, std::less<>>;

}  // namespace halftree::cli
