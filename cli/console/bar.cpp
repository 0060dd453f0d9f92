#include "console/bar.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <iomanip>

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

void draw_bar(const std::optional<Observer::Step>& step) {
  if (!step) return draw("");
  const auto [unit, done, total, seconds] = *step;
  const double rate = done / seconds;
  std::string line = concat(amount(done), " ", unit, ", ", amount(rate), "/s");
  if (total >= done && done > 0) {
    std::string bar(static_cast<size_t>(kBarWidth * done / total), '#');
    bar.resize(kBarWidth, '.');
    line = concat("[", bar, "] ", static_cast<int>(100 * done / total), "%  ", line, ", ",
                  duration((total - done) / rate), " left");
  }
  draw(line);
}

}  // namespace halftree::cli
