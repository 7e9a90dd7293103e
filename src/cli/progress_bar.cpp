#include "cli/progress_bar.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "report/units.h"
#include "support/strings.h"

namespace onnxkit::cli {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kDelay(200);
constexpr std::chrono::milliseconds kInterval(80);
constexpr size_t kBarWidth = 30;
constexpr std::string_view kEraseLine = "\r\x1b[K";

// A line that wrapped could not be erased.
size_t usable_columns() noexcept {
  winsize size{};
  const bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
  return (known ? size.ws_col : 80) - 1;
}

}  // namespace

ProgressBar::ProgressBar(const Console& console, std::string_view label)
    : label_(label), next_draw_(Clock::now() + kDelay), enabled_(console.shows_progress()) {}

ProgressBar::~ProgressBar() {
  if (drawn_) write_to_stderr(kEraseLine);
}

void ProgressBar::update(uint64_t done, uint64_t total) {
  if (!is_due()) return;
  if (total == 0) {
    draw(strformat("{} {}", label_, report::format_bytes(done)));
    return;
  }
  draw(strformat("{} {} of {}", bar(static_cast<double>(done) / static_cast<double>(total)),
                 report::format_bytes(done), report::format_bytes(total)));
}

void ProgressBar::update_part(double part) {
  if (is_due()) draw(bar(part));
}

bool ProgressBar::is_due() {
  if (!enabled_ || Clock::now() < next_draw_) return false;
  next_draw_ = Clock::now() + kInterval;
  drawn_ = true;
  return true;
}

std::string ProgressBar::bar(double part) const {
  part = std::min(part, 1.0);
  const std::string filled(static_cast<size_t>(part * kBarWidth), '#');
  return strformat("{} {:3}% [{:<{}}]", label_, static_cast<int>(part * 100), filled, kBarWidth);
}

void ProgressBar::draw(const std::string& line) {
  write_to_stderr(std::string(kEraseLine) + line.substr(0, usable_columns()));
}

}  // namespace onnxkit::cli
