#include "support/nearest_name.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "support/strings.h"

namespace onnxkit {
namespace {

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string_view nearest_name(std::string_view name, Span<std::string_view> candidates) {
  constexpr size_t kShortestPart = 3;
  std::string_view best;
  std::pair<bool, size_t> best_rank = {true, SIZE_MAX};
  for (const std::string_view candidate : candidates) {
    const size_t distance = edit_distance(name, candidate);
    const bool is_part = name.size() >= kShortestPart && candidate.starts_with(name);
    const std::pair rank(!is_part, distance);
    if ((is_part || 2 * distance <= name.size()) && rank < best_rank) {
      best = candidate;
      best_rank = rank;
    }
  }
  return best;
}

std::string unknown_name_message(std::string_view kind, std::string_view name,
                                 Span<std::string_view> candidates) {
  const std::string_view nearest = nearest_name(name, candidates);
  return strformat("there is no {} named {}{}", kind, quote(name),
                   nearest.empty() ? "" : strformat("; did you mean {}?", quote(nearest)));
}

}  // namespace onnxkit
