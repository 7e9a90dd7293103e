#include "report/units.h"

#include <string_view>

#include "support/strings.h"

namespace onnxkit::report {

std::string format_count(uint64_t count) {
  std::string text = std::to_string(count);
  for (size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, 1, ',');
  return text;
}

std::string format_bytes(uint64_t bytes) {
  if (bytes < 1024) return strformat("{} B", bytes);
  constexpr std::string_view kPrefixes = "KMGTPE";
  constexpr double kRoundsUpToNextUnit = 1023.95;
  size_t prefix = 0;
  double amount = static_cast<double>(bytes) / 1024;
  for (; amount >= kRoundsUpToNextUnit; ++prefix) amount /= 1024;
  return strformat("{:.1f} {}iB", amount, kPrefixes[prefix]);
}

std::string format_seconds(double seconds) {
  return seconds < 1 ? strformat("{:.2f} ms", seconds * 1000) : strformat("{:.2f} s", seconds);
}

}  // namespace onnxkit::report
