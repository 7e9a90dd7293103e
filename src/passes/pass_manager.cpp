#include "onnxkit/passes/pass_manager.h"

#include <algorithm>
#include <chrono>

#include "passes/statistics.h"

namespace onnxkit {

void add_statistics(std::vector<PassStatistics>& totals, const PassStatistics& more) {
  const auto total = std::ranges::find(totals, more.name, &PassStatistics::name);
  if (total == totals.end()) {
    totals.push_back(more);
    return;
  }
  total->runs += more.runs;
  total->changes += more.changes;
  total->seconds += more.seconds;
}

PassManager::PassManager(std::vector<std::shared_ptr<Pass>> passes, size_t max_rounds)
    : passes_(std::move(passes)), max_rounds_(max_rounds) {
  if (std::ranges::find(passes_, nullptr) != passes_.end()) {
    throw ArgumentError("a pass manager cannot hold a null pass");
  }
  if (max_rounds == 0) throw ArgumentError("a pass manager needs at least one round");
}

size_t PassManager::apply(Model& model) {
  using Clock = std::chrono::steady_clock;
  statistics_.clear();
  reached_fixed_point_ = false;

  size_t total = 0;
  for (size_t round = 0; round < max_rounds_ && !reached_fixed_point_; ++round) {
    const size_t before = total;
    for (const std::shared_ptr<Pass>& pass : passes_) {
      const Clock::time_point start = Clock::now();
      const size_t changes = pass->run(model);
      const std::chrono::duration<double> elapsed = Clock::now() - start;
      total += changes;
      if (const auto* nested = dynamic_cast<const PassManager*>(pass.get())) {
        for (const PassStatistics& entry : nested->statistics()) add_statistics(statistics_, entry);
      } else {
        add_statistics(statistics_, {pass->name(), 1, changes, elapsed.count()});
      }
    }
    reached_fixed_point_ = total == before;
  }
  return total;
}

}  // namespace onnxkit
