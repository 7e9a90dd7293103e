#pragma once

#include <optional>
#include <vector>

#include "passes/rewrite/state.h"

namespace onnxkit {

/// Whether a tensor is small enough for a forecast to compute with.
bool is_cheap_to_compute(const Fact& fact);

/// The iteration number or the condition, in the rank that a body declares for it.
Ref<Tensor> loop_counter(const Graph& body, int64_t trip);
Ref<Tensor> loop_condition(const Graph& body);

/// Counts the nodes that unrolling would leave, by running a body on facts and small constants. It
/// edits nothing, but the values inside the node have no facts afterwards.
class Forecast {
 public:
  /// What a value would be in one iteration.
  struct Guess {
    Fact fact;
    /// Whether it is a sequence whose tensors are values of the graph, so that it can dissolve.
    bool is_listed = false;
  };

  /// One or more runs of a body.
  struct Outcome {
    std::vector<Guess> outputs;
    size_t nodes = 0;
    int64_t trips = 0;
  };

  Forecast(const Node& holder, Rewriter& rewriter);
  ~Forecast();
  Forecast(const Forecast&) = delete;
  Forecast& operator=(const Forecast&) = delete;

  Guess guess(const Value* value) const;

  /// Nothing if a node cannot run, or a limit is passed.
  std::optional<Outcome> run(const Graph& body, std::vector<Guess> inputs);
  /// The same for a whole Loop, and nothing unless its trips are known and it would shrink. The
  /// outputs are the carried values.
  std::optional<Outcome> run_loop(const Node& loop);

  /// Notes that an iteration's result is collected. Returns whether it is no constant.
  bool collect(const Guess& item);
  /// Whether the constants that would be made are within the limit on growth.
  bool affords_constants() const;

 private:
  std::optional<size_t> visit(const Node& node);
  std::optional<size_t> visit_holder(const Node& node);
  bool fold(const Node& node);
  bool dissolves(const Node& node);
  void assume(const Value& value, Guess guess);
  bool spend(size_t steps);

  const Node& holder_;
  Rewriter& rewriter_;
  InferenceEngine& engine_;
  detail::SizeKnowledge::Mark mark_;
  HashSet<const Value*> listed_;
  size_t steps_ = 0;
  uint64_t collected_bytes_ = 0;
  uint64_t largest_bytes_ = 0;
};

/// Whether iterations may become separate nodes. Copies of a random node with a seed would all draw
/// the same, and an unknown operator may keep a state.
bool can_repeat_body(const Node& node, Rewriter& rewriter);

}  // namespace onnxkit
