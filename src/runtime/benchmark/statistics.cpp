#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "onnxkit/runtime/benchmark.h"

namespace onnxkit::runtime {
namespace {

constexpr double kTailProbability = 0.025;
// A run too short for the clock counts as one tick.
constexpr double kShortestRun = 1e-9;

void require_runs(const Timings& timings) {
  if (timings.seconds.empty()) throw ArgumentError("no run was timed");
}

// The largest k for which n tosses of a coin are that unlikely to give fewer than k heads.
size_t sign_test_rank(size_t n) {
  double log_chance = -static_cast<double>(n) * std::numbers::ln2;
  double tail = std::exp(log_chance);
  size_t k = 0;
  while (tail <= kTailProbability) {
    log_chance += std::log(static_cast<double>(n - k) / static_cast<double>(k + 1));
    tail += std::exp(log_chance);
    ++k;
  }
  return k;
}

}  // namespace

double Timings::mean() const {
  require_runs(*this);
  return std::accumulate(seconds.begin(), seconds.end(), 0.0) / static_cast<double>(seconds.size());
}

double Timings::percentile(double percent) const {
  require_runs(*this);
  if (!(percent >= 0 && percent <= 100)) throw ArgumentError("a percentile is from 0 to 100");
  const double position = percent / 100 * static_cast<double>(seconds.size() - 1);
  std::vector<double> runs = seconds;
  const auto below = runs.begin() + static_cast<ptrdiff_t>(position);
  std::ranges::nth_element(runs, below);
  if (below + 1 == runs.end()) return *below;
  return std::lerp(*below, *std::min_element(below + 1, runs.end()),
                   position - std::floor(position));
}

PairedRatio paired_ratio(const Timings& first, const Timings& second) {
  const size_t count = first.seconds.size();
  if (count != second.seconds.size()) throw ArgumentError("the runs are not in pairs");
  require_runs(first);
  std::vector<double> ratios(count);
  for (size_t i = 0; i < count; ++i) {
    ratios[i] =
        std::max(second.seconds[i], kShortestRun) / std::max(first.seconds[i], kShortestRun);
  }
  std::ranges::sort(ratios);
  // The geometric mean makes the ratio of the reverse order the reciprocal.
  PairedRatio ratio{.median = std::sqrt(ratios[(count - 1) / 2] * ratios[count / 2])};
  if (const size_t rank = sign_test_rank(count); rank > 0) {
    ratio.lower = ratios[rank - 1];
    ratio.upper = ratios[count - rank];
  }
  return ratio;
}

}  // namespace onnxkit::runtime
