#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "onnxkit/runtime/session.h"

namespace onnxkit::runtime {

struct BenchmarkOptions {
  /// Runs of each subject that are not timed.
  size_t warmup = 3;
  /// Timed runs of each. By default as many as `seconds` allows in all, and at least 6.
  std::optional<size_t> runs = std::nullopt;
  double seconds = 2;
  /// Called between runs with the part that is done, from 0 to 1. It may throw to stop.
  std::function<void(double)> progress = {};
};

/// The seconds that each run took, in order. The statistics throw ArgumentError if there are none.
struct Timings {
  std::vector<double> seconds;

  double mean() const;
  /// From 0 to 100, interpolated between runs as numpy.percentile() does.
  double percentile(double percent) const;
};

/// How many times as long the second of two subjects takes.
struct PairedRatio {
  /// The median of the ratios of the pairs of runs.
  double median = 1;
  /// A confidence interval of at least 95% for it, from the sign test, which assumes nothing about
  /// the distribution. Fewer than 6 pairs give none.
  std::optional<double> lower;
  std::optional<double> upper;
};

/// Throws ArgumentError unless both have the same number of runs, and some.
PairedRatio paired_ratio(const Timings& first, const Timings& second);

/// Calls each once in a round, in reverse order in every other round, so that a drift of the
/// machine's speed affects all alike. Throws ArgumentError for a count outside 1 to
/// limits::kMaxTimedRuns.
std::vector<Timings> time_interleaved(Span<std::function<void()>> subjects,
                                      const BenchmarkOptions& options = {});

/// Times the sessions that way, each through a Binding of the same inputs. Give several sessions
/// the configuration entry "session.force_spinning_stop" = "1", or the idle threads of one take the
/// cores from the next. Throws what Binding does.
std::vector<Timings> benchmark(Span<Session> sessions, const Feeds& inputs,
                               const BenchmarkOptions& options = {});

}  // namespace onnxkit::runtime
