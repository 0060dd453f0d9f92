#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "console/console.hpp"
#include "console/signals.hpp"
#include "halftree/jobs/process.hpp"
#include "words/parser.hpp"

namespace halftree::cli {
namespace {

void prepare_process() {
  // A file must never land on a closed standard stream, where messages would be written into it.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
  handle_signals();
  // A core dump would hold keys. One byte is too small for a file, and is the only limit at which
  // Linux does not pipe the dump to a crash handler. If it cannot be set, the limit is 0 already.
  const rlimit no_core{1, 1};
  setrlimit(RLIMIT_CORE, &no_core);
  jobs::allow_many_files();
}

void run(std::vector<std::string> words, Console& console) {
  const std::vector<jobs::Job> all = every_command();
  CommandLine line = parse_command_line(all, std::move(words));
  if (line.job == nullptr) {
    return file::Descriptor::duplicate(STDOUT_FILENO, "standard output")
        .write({bytes_of(line.text)});
  }
  console.set_up({all, line.job}, line.least);
  if (line.job->name.ends_with("-serve")) {
    hold_reloads();
    jobs::hoard_no_memory();
  }
  jobs::run(*line.job, {.given = std::move(line.given),
                        .threads = 0,
                        .has_standard_streams = true,
                        .scope = {.observer = &console}});
}

}  // namespace
}  // namespace halftree::cli

int main(int argc, char** argv) {
  halftree::cli::prepare_process();
  halftree::cli::Console console;
  try {
    halftree::cli::run({argv + 1, argv + argc}, console);
    return 0;
  } catch (const std::exception& failure) {
    console.say(halftree::Observer::Level::error, halftree::jobs::message_of(failure));
    return static_cast<int>(halftree::fault_of(failure));
  }
}
