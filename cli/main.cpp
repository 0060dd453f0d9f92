#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <exception>
#include <vector>

#include "commands/commands.hpp"
#include "support/call.hpp"
#include "support/log.hpp"
#include "support/parser.hpp"

namespace halftree::cli {
namespace {

void prepare_process() {
  // A file must never land on a closed standard stream, where messages would be written into it.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
  (void)std::signal(SIGPIPE, SIG_DFL);  // A closed pipe ends the command quietly.
  (void)std::signal(SIGXFSZ, SIG_IGN);  // A file size limit is an error like a full disk.
  const rlimit no_core{0, 0};           // A core dump would hold keys.
  setrlimit(RLIMIT_CORE, &no_core);
}

void run(std::vector<std::string> words) {
  const std::vector<Command> commands = every_command();
  CommandLine line = parse_command_line(commands, std::move(words));
  if (line.command != nullptr) return Call::run(*line.command, std::move(line.given));
  file::Output("-", {}).write({bytes_of(line.text)});
}

int fail(Fault fault, std::string_view message) {
  log::write(log::Level::error, message);
  return static_cast<int>(fault);
}

}  // namespace
}  // namespace halftree::cli

int main(int argc, char** argv) {
  using halftree::Fault;
  using halftree::cli::fail;
  halftree::cli::prepare_process();
  try {
    halftree::cli::run({argv + 1, argv + argc});
    return 0;
  } catch (const halftree::Error& error) {
    return fail(error.fault(), error.what());
  } catch (const std::bad_alloc&) {
    return fail(Fault::system, "out of memory; free some, or use fewer --threads");
  } catch (const std::exception& error) {
    return fail(Fault::system, std::string("internal error; please report it: ") + error.what());
  }
}
