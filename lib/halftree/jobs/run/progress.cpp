#include "support/progress.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <iomanip>
#include <utility>

#include "support/log.hpp"

namespace halftree::cli {
namespace {

constexpr size_t kBarWidth = 20;

std::string amount(double value) {
  std::string_view prefixes = " kMGTPE";
  for (; value >= 999.5 && prefixes.size() > 1; prefixes.remove_prefix(1)) value /= 1000;
  return concat(std::setprecision(3), value, prefixes[0] == ' ' ? "" : prefixes.substr(0, 1));
}

std::string duration(double seconds) {
  const auto whole = [](double value, const char* unit) {
    return concat(std::fixed, std::setprecision(0), value, unit);
  };
  if (seconds < 100) return whole(seconds, " s");
  if (seconds < 100 * 60) return whole(seconds / 60, " min");
  return seconds < 100 * 3600 ? whole(seconds / 3600, " h") : whole(seconds / 86400, " days");
}

void draw(const std::string& line) {
  winsize window{};
  const bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0;
  const std::string shown = "\r" + line.substr(0, known ? window.ws_col - 1 : 79) + "\x1b[K";
  (void)std::fputs(shown.c_str(), stderr);
}

}  // namespace

Progress::Progress(std::string unit, const file::Output* data)
    : unit_(std::move(unit)),
      enabled_(isatty(STDERR_FILENO) == 1 && log::prints(log::Level::note) &&
               (data == nullptr || !data->descriptor().is_terminal())) {}

void Progress::advance(uint64_t units, double total) {
  done_ += static_cast<double>(units);
  if (!enabled_ || Clock::now() < next_draw_) return;
  next_draw_ = Clock::now() + std::chrono::milliseconds(200);

  const double rate = done_ / std::chrono::duration<double>(Clock::now() - start_).count();
  std::string line = concat(amount(done_), " ", unit_, ", ", amount(rate), "/s");
  if (total >= done_ && done_ > 0) {
    std::string bar(static_cast<size_t>(kBarWidth * done_ / total), '#');
    bar.resize(kBarWidth, '.');
    line = concat("[", bar, "] ", static_cast<int>(100 * done_ / total), "%  ", line, ", ",
                  duration((total - done_) / rate), " left");
  }
  draw(line);
  drawn_ = true;
}

void Progress::erase() {
  if (std::exchange(drawn_, false)) draw("");
}

}  // namespace halftree::cli
