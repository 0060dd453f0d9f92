#include "console/console.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <unistd.h>

#include "console/bar.hpp"
#include "console/signals.hpp"
#include "halftree/jobs/inert.hpp"
#include "halftree/jobs/process.hpp"

namespace halftree::cli {
namespace {

spdlog::level::level_enum spdlog_level(Observer::Level level) {
  if (level == Observer::Level::error) return spdlog::level::err;
  return level == Observer::Level::detail ? spdlog::level::debug : spdlog::level::info;
}

}  // namespace

// spdlog's default logger writes to standard output, which is for data.
Console::Console()
    : logger_(std::make_shared<spdlog::logger>("halftree",
                                               std::make_shared<spdlog::sinks::stderr_sink_mt>())) {
  logger_->set_pattern("%n: %v");
}

void Console::set_up(Speller speller, Level least) {
  speller_ = std::move(speller);
  logger_->set_level(spdlog_level(least));
  has_bar_ = least != Level::error && isatty(STDERR_FILENO) == 1;
}

void Console::say(Level level, std::string_view message) {
  if (!logger_->should_log(spdlog_level(level))) return;
  std::string line = jobs::inert(speller_(message));
  if (queue_) return queue_->push(std::move(line));
  logger_->log(spdlog_level(level), spdlog::string_view_t(line));
}

void Console::show(const std::optional<Step>& step) {
  if (has_bar_) draw_bar(step);
}

void Console::listening(std::string_view address, bool is_server) {
  if (is_server) {
    hold_orders();
    // It goes round stdio, whose lock a stalled write would hold against `exit`.
    const auto stream = std::make_shared<const file::Descriptor>(
        file::Descriptor::duplicate(STDERR_FILENO, "standard error"));
    queue_.emplace([stream](std::string_view line) {
      stream->write({bytes_of("halftree: "), bytes_of(line), bytes_of("\n")});
    });
  }
  // Scripts wait for this line, so it is not the log's to dress or to drop.
  (void)std::fputs(concat("listening on ", address, "\n").c_str(), stderr);
}

Observer::Order Console::await_order() {
  jobs::release_free_memory();
  return take_order();
}

}  // namespace halftree::cli
