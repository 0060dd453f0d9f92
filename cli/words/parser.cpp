#include "words/parser.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>

#include "halftree/jobs/process.hpp"
#include "words/help.hpp"

namespace halftree::cli {
namespace {

using jobs::Given;
using jobs::Job;
using jobs::Option;
using jobs::Options;

CLI::Option* declare(CLI::App& app, const Option& option) {
  if (option.is_switch()) {
    return app.add_flag(flag_of(option))->disable_flag_override();
  }
  CLI::Option* const declared = app.add_option(flag_of(option));
  declared->required(option.is(Option::kRequired));
  declared->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);  // parse_for refuses repeats.
  // CLI11 splits "[a,b]" in an option that takes extra arguments; a file may have that name.
  if (option.is(Option::kRepeated) && option.is(Option::kPositional)) app.allow_extras();
  return declared;
}

// The words that CLI11 found no place for belong to the repeated positional argument.
void add_extras(const CLI::App& app, const Option& option, Given& given) {
  bool options_ended = false;
  for (const std::string& word : app.remaining()) {
    if (!options_ended && word == "--") {
      options_ended = true;
    } else if (!options_ended && word.size() > 1 && word.starts_with('-')) {
      throw CLI::ExtrasError({word});
    } else {
      given[option.name].emplace_back(word);
    }
  }
}

// Messages quote words and file names, so a key that is given as one must not get that far.
void refuse_keys_among(std::span<const std::string> words) {
  for (const std::string& word : words) {
    const size_t value = word.starts_with("--") ? word.find('=') + 1 : 0;
    if (!jobs::is_key_text(std::string_view(word).substr(value))) continue;
    throw BadInput("a key is not taken as an argument, where ps shows it; ",
                   "put it in a file, or pipe it in and give -");
  }
}

// An unset shell variable leaves `--out=`, or `--out` alone. CLI11 would take the next word as the
// value, whatever it is, and `--force=` as `--force`.
void require_values(const Options& options, std::span<const std::string> words) {
  const auto is_help = [](std::string_view word) { return word == "--help" || word == "-h"; };
  for (size_t i = 0; i < words.size() && words[i] != "--" && !is_help(words[i]); ++i) {
    const std::string name = words[i].substr(0, words[i].find('='));
    const auto option = std::ranges::find(options, name, flag_of);
    if (option == options.end() || option->is(Option::kPositional)) continue;
    if (option->value.empty()) {
      if (words[i] == name + "=") throw CLI::ArgumentMismatch(name + " takes no value");
      continue;
    }
    const bool is_apart = words[i] == name;
    const std::string value = !is_apart            ? words[i].substr(name.size() + 1)
                              : ++i < words.size() ? words[i]
                                                   : "";
    if (value.empty()) throw CLI::ArgumentMismatch(name + " needs a value");
    if (is_apart && (value.starts_with("--") || is_help(value))) {
      throw CLI::ArgumentMismatch(
          concat(name, " needs a value (if that is ", value, ", write ", name, "=", value, ")"));
    }
  }
}

CommandLine parse_for(std::span<const Job> all, const Job& job, std::vector<std::string> words) {
  const Options options = job.options + common_options();
  CLI::App app;
  std::vector<const CLI::Option*> declared;
  for (const Option& option : options) declared.push_back(declare(app, option));

  CommandLine line{.job = &job};
  try {
    require_values(options, words);
    std::ranges::reverse(words);
    app.parse(words);
    for (size_t i = 0; i < options.size(); ++i) {
      if (declared[i]->count() == 0) continue;
      const Option& option = options[i];
      for (const std::string& value : declared[i]->results())
        line.given[option.name].emplace_back(option.is_switch() ? "" : value);
      const bool repeated = option.is(Option::kRepeated);
      if (repeated && option.is(Option::kPositional)) add_extras(app, option, line.given);
      if (!repeated && !option.value.empty() && declared[i]->count() > 1) {
        throw CLI::ArgumentMismatch(flag_of(option) + " is given more than once");
      }
    }
  } catch (const CLI::CallForHelp&) {
    return {.text = help_for(all, job)};
  } catch (const CLI::ParseError& error) {
    throw BadInput(error.what(), "; see 'halftree ", job.name, " --help'");
  }
  const bool is_quiet = line.given.erase("quiet") > 0;
  const bool is_verbose = line.given.erase("verbose") > 0;
  if (is_quiet && is_verbose) throw BadInput("--quiet and --verbose do not go together; give one");
  if (is_quiet || is_verbose)
    line.least = is_quiet ? Observer::Level::error : Observer::Level::detail;
  return line;
}

}  // namespace

std::vector<Job> every_command() {
  std::vector<Job> all = jobs::every_job();
  all.push_back(jobs::bench());
  return all;
}

CommandLine parse_command_line(std::span<const Job> all, std::vector<std::string> words) {
  if (words.empty()) throw BadInput("a command is needed; 'halftree --help' lists them");
  refuse_keys_among(words);
  if (words[0] == "help" && words.size() == 2) words = {words[1], "--help"};
  if (words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
    return {.text = overview(all)};
  }
  if (words[0] == "--version") {
    return {

        .text = concat("halftree ", jobs::version_text(), "\n")};
  }
  const auto job = std::ranges::find(all, words[0], &Job::name);
  if (job == all.end()) {
    throw BadInput("there is no command '", words[0], "'",
                   words[0].starts_with('-') ? " (options follow the command)" : "",
                   "; 'halftree --help' lists them");
  }
  words.erase(words.begin());
  return parse_for(all, *job, std::move(words));
}

}  // namespace halftree::cli
