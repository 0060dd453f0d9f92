#include "words/flags.hpp"

#include <algorithm>
#include <cctype>

namespace halftree::cli {

using jobs::Option;

jobs::Options common_options() {
  return jobs::common_options() +
         jobs::Options{{"quiet", "", "Print only errors on standard error"},
                       {"verbose", "", "Say what is being done"}};
}

std::string flag_of(const Option& option) {
  if (!option.is(Option::kPositional)) return "--" + option.name;
  std::string name = option.name;
  for (char& letter : name) letter = static_cast<char>(std::toupper(letter));
  return name;
}

Speller::Speller(std::span<const jobs::Job> all, const jobs::Job* job) {
  for (const Option& option : common_options() + (job != nullptr ? job->options : jobs::Options()))
    flags_.emplace(option.name, flag_of(option));
  for (const jobs::Job& other : all) {
    for (const Option& option : other.options) flags_.emplace(option.name, "--" + option.name);
  }
}

std::string Speller::operator()(std::string_view message) const {
  std::string spelled;
  for (size_t open = 0; (open = message.find('`')) != std::string_view::npos;) {
    const size_t close = message.find('`', open + 1);
    const auto flag = flags_.find(message.substr(open + 1, close - open - 1));
    const bool is_option = close != std::string_view::npos && flag != flags_.end();
    spelled.append(message.substr(0, open)).append(is_option ? flag->second : "`");
    message.remove_prefix((is_option ? close : open) + 1);
  }
  return spelled.append(message);
}

}  // namespace halftree::cli
