#pragma once

#include "analysis/inference/engine.h"
#include "passes/edit/batch_plan.h"

namespace onnxkit {

/// Which of its possible places a view gives the batch. The default is 0, the likeliest.
using BatchChoices = HashMap<const Node*, size_t>;

/// One walk over the main graph. For each node it shows that the samples stay apart and says where
/// they go, with a repair if that needs one, or else records a fault.
///
/// At a batch of 1 the shapes cannot tell which axis is the batch, so a view may have several
/// places for it. All keep the order of the elements, so none is wrong by itself: a bad choice
/// shows as a fault further on, and never as mixed samples.
class BatchTracker {
 public:
  BatchTracker(const Model& model, const ShapeAnalysis& before, const BatchChange& change,
               const BatchChoices& choices);

  /// With `may_move`, the batch is transposed to another axis where that avoids a fault.
  BatchPlan run(bool may_move);
  /// How many places each view had, where there were several.
  const BatchChoices& options() const noexcept { return options_; }

 private:
  void visit(Node& node);
  void follow(const OpCall& call);
  struct MovedInput {
    size_t index = 0;
    std::vector<int64_t> shape;
    BatchPlace place;
  };
  bool follow_with_moves(const OpCall& call);
  bool try_moves(const OpCall& call, const std::vector<MovedInput>& inputs, size_t from_end);
  void put(const Value& value, const BatchPlace& place);
  void follow_sizes(const OpCall& call);
  void settle(const BatchPlace& place, bool verify);
  void give_up(std::string reason);
  bool subgraphs_read_batch() const;
  bool probe_node();
  bool gives(const BatchPlace& place);

  // The rules, which throw ShapeError with the reason for a fault.
  BatchPlace route(const OpCall& call);
  BatchPlace through_view(const OpCall& call);
  std::vector<BatchPlace> places_in_view(const OpCall& call) const;
  void retarget(const OpCall& call, const BatchPlace& place);
  BatchPlace through_broadcast(const OpCall& call);
  BatchPlace through_product(const OpCall& call);
  BatchPlace through_einsum(const OpCall& call);
  BatchPlace through_concat(const OpCall& call);
  BatchPlace through_gather(const OpCall& call);
  BatchPlace through_indexed_batch(const OpCall& call, std::vector<int64_t> step);
  BatchPlace through_recurrence(const OpCall& call);
  BatchPlace through_sized(const OpCall& call);
  BatchPlace through_axes(const OpCall& call);

  /// For each input, the output axis that each of its axes becomes, or kConsumed.
  using AxisMaps = std::vector<std::vector<size_t>>;
  static constexpr size_t kConsumed = SIZE_MAX;
  BatchPlace join(const AxisMaps& maps, bool broadcasts);
  void repeat(size_t input, size_t axis, const Expr& inner);
  void set_entries(const OpCall& call, size_t input, std::vector<SetEntries::Entry> entries);

  const BatchPlace* place_of(size_t input) const;
  /// Of input 0, which must be the only one that has the batch.
  BatchPlace sole_place() const;
  /// The shapes at the old batch size, with an added axis if there is one.
  Dims old_input(size_t input) const;
  Dims old_shape(const Value& value, bool is_added) const;
  Dims probe_shape(const Value& value, const BatchPlace& place) const;

  const Model& model_;
  const ShapeAnalysis& before_;
  const BatchChange& change_;
  const BatchChoices& choices_;
  /// Infers at the new batch size, or at a large one that stands for a name.
  InferenceEngine probe_;
  int64_t probe_size_;
  bool may_move_ = false;
  Node* node_ = nullptr;
  BatchPlan plan_;
  BatchChoices options_;
  /// Values that are computed from the batch's size, and values behind a fault.
  HashSet<const Value*> sized_;
  HashSet<const Value*> lost_;
};

/// Whether it is a standard operator that a list such as " Add Sub " names.
bool is_listed_op(const Node& node, std::string_view list);

}  // namespace onnxkit
