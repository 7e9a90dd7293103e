#include "report/html/numbers.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string_view>

#include "support/strings.h"

namespace onnxkit::report::html {

std::string format_large(uint64_t count) {
  if (count < 1000) return std::to_string(count);
  constexpr std::string_view kPrefixes = "kMGTPE";
  constexpr double kRoundsUpToNextUnit = 999.5;
  size_t prefix = 0;
  double amount = static_cast<double>(count) / 1000;
  for (; amount >= kRoundsUpToNextUnit; ++prefix) amount /= 1000;
  return strformat("{:.3g} {}", amount, kPrefixes[prefix]);
}

std::string length_of(double part, double whole) {
  return strformat("{:.2f}%", part > 0 && whole > 0 ? 100 * std::min(part / whole, 1.0) : 0.0);
}

std::string share_of(uint64_t part, uint64_t whole) {
  if (whole == 0) return "";
  const double percent = 100 * static_cast<double>(part) / static_cast<double>(whole);
  if (part > 0 && percent < 1) return "<1%";
  if (part < whole && percent > 99) return ">99%";
  return strformat("{:.0f}%", percent);
}

std::string relative_change(uint64_t before, uint64_t after) {
  if (before == 0) return "";
  const uint64_t distance = std::max(before, after) - std::min(before, after);
  const double percent = 100 * static_cast<double>(distance) / static_cast<double>(before);
  if (percent < 0.1) return after < before ? "down <0.1%" : "up <0.1%";
  return strformat("{}{:.1f}%", after < before ? "−" : "+", percent);
}

void accumulate(uint64_t& sum, uint64_t amount) noexcept {
  sum += std::min(amount, std::numeric_limits<uint64_t>::max() - sum);
}

}  // namespace onnxkit::report::html
