// Searches for the places of the batch that leave no fault.

#include <algorithm>

#include "onnxkit/support/limits.h"
#include "passes/edit/batch_tracker.h"

namespace onnxkit {
namespace {

constexpr size_t kMaxSuspects = 8;

struct BatchAttempt {
  BatchChoices choices;
  BatchChoices options;
  BatchPlan plan;
};

// The views with a choice that lead to the node, nearest first.
std::vector<const Node*> views_before(const Node& node, const BatchAttempt& attempt) {
  std::vector<const Node*> views;
  std::vector<const Node*> queue{&node};
  HashSet<const Node*> seen;
  for (size_t i = 0; i < queue.size() && views.size() < kMaxSuspects; ++i) {
    if (attempt.options.contains(queue[i])) views.push_back(queue[i]);
    for (const Value* input : queue[i]->inputs()) {
      if (!attempt.plan.places.contains(input) || !input->producer()) continue;
      if (seen.insert(input->producer()).second) queue.push_back(input->producer());
    }
  }
  return views;
}

class BatchSearch {
 public:
  BatchSearch(const Model& model, const BatchChange& change)
      : model_(model), change_(change), before_(model) {
    for (const Node& node : model.graph()) positions_.emplace(&node, positions_.size());
  }

  BatchPlan run() {
    BatchAttempt best = attempt({});
    while (!best.plan.faults.empty()) {
      std::optional<BatchAttempt> better = improve(best);
      if (!better) break;
      best = std::move(*better);
    }
    if (!best.plan.faults.empty() && change_.old_size == 1) {
      // Transposes cost time in every run, so they are the last resort.
      for (const BatchChoices& choices : {BatchChoices(), best.choices}) {
        BatchPlan moved = attempt(choices, true).plan;
        if (moved.faults.empty() && has_plain_outputs(moved)) return moved;
      }
    }
    return std::move(best.plan);
  }

 private:
  // Whether each output has one sample after the other, along its first axis.
  bool has_plain_outputs(const BatchPlan& plan) const {
    return std::ranges::all_of(model_.graph().outputs(), [&](const Value* output) {
      const auto found = plan.places.find(output);
      if (found == plan.places.end() || found->second.is_added) return true;
      return found->second.axis == 0 && before_[*output].shape->at(0) == found->second.inner;
    });
  }

  BatchAttempt attempt(BatchChoices choices, bool may_move = false) {
    walked_ += positions_.size();
    BatchTracker tracker(model_, before_, change_, choices);
    BatchPlan plan = tracker.run(may_move);
    BatchChoices options = tracker.options();
    return {std::move(choices), std::move(options), std::move(plan)};
  }

  size_t progress(const BatchAttempt& tried) const {
    return tried.plan.faults.empty() ? SIZE_MAX : positions_.at(tried.plan.faults.front().node);
  }

  // Changes one choice, so that the first fault comes later.
  std::optional<BatchAttempt> improve(const BatchAttempt& best) {
    for (const Node* view : views_before(*best.plan.faults.front().node, best)) {
      for (size_t choice = 0; choice < best.options.at(view); ++choice) {
        BatchChoices choices = best.choices;
        if (std::exchange(choices[view], choice) == choice) continue;
        if (walked_ > limits::kMaxBatchSearchNodes) return std::nullopt;
        BatchAttempt other = attempt(std::move(choices));
        if (progress(other) > progress(best)) return other;
      }
    }
    return std::nullopt;
  }

  const Model& model_;
  const BatchChange& change_;
  ShapeAnalysis before_;
  HashMap<const Node*, size_t> positions_;
  size_t walked_ = 0;
};

}  // namespace

BatchPlan plan_batch(const Model& model, const BatchChange& change) {
  return BatchSearch(model, change).run();
}

}  // namespace onnxkit
