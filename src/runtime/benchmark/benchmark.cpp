#include "onnxkit/runtime/benchmark.h"

#include <algorithm>
#include <chrono>

#include "onnxkit/runtime/binding.h"
#include "onnxkit/support/limits.h"
#include "support/strings.h"

namespace onnxkit::runtime {
namespace {

// The fewest that give a confidence interval.
constexpr size_t kFewestRuns = 6;

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

}  // namespace

std::vector<Timings> time_interleaved(Span<std::function<void()>> subjects,
                                      const BenchmarkOptions& options) {
  const size_t most = options.runs.value_or(limits::kMaxTimedRuns);
  if (most == 0 || most > limits::kMaxTimedRuns) {
    throw ArgumentError(
        strformat("the number of runs must be from 1 to {}, not {}", limits::kMaxTimedRuns, most));
  }
  for (size_t round = 0; round < options.warmup; ++round) {
    if (options.progress) options.progress(0);
    for (const auto& subject : subjects) subject();
  }

  std::vector<Timings> timings(subjects.size());
  const Clock::time_point start = Clock::now();
  for (size_t round = 0; round < most; ++round) {
    double done = static_cast<double>(round) / static_cast<double>(most);
    if (!options.runs) {
      const double elapsed = seconds_since(start);
      const double of_time = elapsed < options.seconds ? elapsed / options.seconds : 1;
      done = std::max(done, std::min(of_time, static_cast<double>(round) / kFewestRuns));
    }
    if (done >= 1) break;
    if (options.progress) options.progress(done);
    for (size_t turn = 0; turn < subjects.size(); ++turn) {
      const size_t index = round % 2 == 0 ? turn : subjects.size() - 1 - turn;
      const Clock::time_point before = Clock::now();
      subjects[index]();
      timings[index].seconds.push_back(seconds_since(before));
    }
  }
  return timings;
}

std::vector<Timings> benchmark(Span<Session> sessions, const Feeds& inputs,
                               const BenchmarkOptions& options) {
  std::vector<Binding> bindings;
  bindings.reserve(sessions.size());
  std::vector<std::function<void()>> subjects;
  for (const Session& session : sessions) {
    Binding& binding = bindings.emplace_back(session);
    for (const auto& [name, datum] : inputs) binding.bind(name, datum);
    subjects.emplace_back([&binding] { binding.run(); });
  }
  return time_interleaved(subjects, options);
}

}  // namespace onnxkit::runtime
