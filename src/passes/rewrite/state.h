#pragma once

#include <deque>
#include <string>
#include <vector>

#include "analysis/inference/engine.h"
#include "onnxkit/passes/rewriter.h"
#include "passes/determinism.h"
#include "passes/names.h"
#include "passes/rewiring.h"
#include "passes/rewrite/agenda.h"
#include "passes/rewrite/constant_pool.h"
#include "passes/rewrite/zero_sizes.h"

namespace onnxkit::detail {

/// A base for the name of a value that is derived from this one.
std::string_view name_hint_of(const Value& value);

/// Whether it claims a rank or a number that does not hold at every size.
bool is_false_of(const Shape& declared, const Dims& dims);

/// What one run of the rewriter knows of a model, and the edits that keep it true.
class RewriteState {
 public:
  RewriteState(Model& model, const GraphTree& tree, Growth& growth);

  Model& model() const noexcept { return model_; }
  const GraphTree& tree() const noexcept { return tree_; }
  InferenceEngine& engine() noexcept { return engine_; }
  Agenda& agenda() noexcept { return agenda_; }
  ConstantPool& constants() noexcept { return constants_; }
  Growth& growth() noexcept { return growth_; }
  FreshNames& names() noexcept { return names_; }

  bool is_deterministic(const Node& node) const { return determinism_.holds_for(node, tree_); }
  const OpCall& call(const Node& node);
  /// Whether a constant leaves the model with its last reader.
  bool goes_when_unread(const Value& constant) const;

  /// The outputs of a node whose inputs are constant. Throws CannotEvaluate.
  std::vector<Ref<Tensor>> evaluate(const Node& node);
  /// The first output of such a node that is in no graph; null if it cannot be computed, or is
  /// too much larger than the inputs. The node is left without inputs.
  Ref<Tensor> evaluate_detached(Node& node);
  /// What the outputs would take; nothing if that depends on the data. Strings are estimated.
  std::optional<uint64_t> bytes_of_outputs(const Node& node) const;
  /// Whether the limit on growth had been passed when the visit began.
  bool was_overdrawn() const noexcept { return was_overdrawn_; }

  // --- One visit: begin(), any number of rules with finish() after each. ---

  /// Brings the node's facts up to date. False if rules may not see it.
  bool begin(Node& node);
  /// Whether it stays as it is for the sake of a subgraph that cannot run. Its own subgraphs may
  /// still be rewritten.
  bool is_frozen(const Node& node) const { return frozen_.contains(&node); }
  /// Erases what is no longer read, which may be the node itself. Returns whether the rule replaced
  /// anything.
  bool finish();
  /// Null once it has been erased.
  Node* current() const noexcept { return current_; }

  // --- Edits. ---

  void set_insertion_point(const Node& node) { insertion_point_ = const_cast<Node*>(&node); }
  /// Names its outputs and infers it. It succeeds `original`, if that is not null.
  Node& insert(Node& node, const Node* original);
  std::vector<Value*> inline_graph(const Graph& subgraph, Span<Value*> inputs);
  bool replace(const Node& node, Span<Value*> values);
  /// For a constant that was just made, in case it stays unread.
  Value* track(Value& constant);

  /// Queues the current node when `value` loses a reader.
  void watch(const Value& value);
  /// Before the innermost graph is closed.
  void unlist_graph();

  // --- What has been computed already. Each lists the node if it is the first. ---

  const Node* earlier_equal_node(const Node& node);
  /// For a node with one output, all of whose elements are known.
  const Node* earlier_equal_sizes(const Node& node);

  // --- For the report. ---

  void leave_unfolded(const Node& node, std::string reason) {
    unfolded_[&node] = std::move(reason);
  }
  const HashMap<const Node*, std::string>& unfolded() const noexcept { return unfolded_; }
  bool has_inlined() const noexcept { return has_inlined_; }
  /// Declared shapes that contradicted inference, and were dropped.
  size_t dropped_declarations() const noexcept { return dropped_declarations_; }

 private:
  struct OwnedCall {
    OwnedCall(const Node& node, const Operator& op, std::vector<const Fact*> facts)
        : inputs(std::move(facts)), call(node, op.opset, op.schema, inputs, node.attrs()) {}
    std::vector<const Fact*> inputs;
    OpCall call;
  };

  bool is_well_formed(const Node& node);
  void drop_false_declarations(const Node& node);
  void queue_readers(const Value& value, bool is_stale);

  bool can_take_name(const Value& value, const Value& output) const;
  bool can_replace(const Value& old, const Value& value) const;
  bool can_store_as_output(const Value& old, const Value& value) const;
  bool can_copy_to(const Value& old, const Value& value) const;
  Value* unchanged_loop_input(const Value& output, const Value& value) const;
  void replace_value(Value& old, Value& value);
  Value& stand_in_for_output(Value& old, Value& value);
  void hand_over_name(Value& old, Value& heir);

  void note_lost_reader(Value& value);
  void erase_if_unread(Value& value);
  void erase(Node& node);
  void forget_subgraphs(const Node& node);
  void forget(Value& value);
  void unlist(const Node& node);
  template <typename Key>
  const Node* earlier_or_list(HashMap<Key, const Node*>& table, Key key, const Node& node);

  Model& model_;
  const GraphTree& tree_;
  Growth& growth_;
  Determinism determinism_;
  InferenceEngine engine_;
  ZeroSizes zero_sizes_;
  FreshNames names_;
  ConstantPool constants_;
  Agenda agenda_;
  Rewirer rewirer_;
  HashSet<const Node*> frozen_;

  Node* current_ = nullptr;
  Node* insertion_point_ = nullptr;
  std::deque<OwnedCall> calls_;
  bool was_overdrawn_ = false;
  // Of the rule that is running.
  bool has_replaced_ = false;
  std::optional<SizeKnowledge::Mark> before_insertions_;
  HashSet<const Value*> new_values_;
  // A new node takes the name and the notes of the one that it succeeds, once that is erased.
  HashMap<const Node*, std::vector<Node*>> heirs_;
  // Nodes that finish() has erased so far. It makes none, so no address is used again.
  HashSet<const Node*> erased_;
  HashSet<Value*> maybe_unread_;

  HashMap<const Value*, std::vector<const Node*>> watchers_;
  HashMap<uint64_t, const Node*> nodes_by_hash_;
  HashMap<const void*, const Node*> nodes_by_sizes_;

  HashMap<const Node*, std::string> unfolded_;
  bool has_inlined_ = false;
  size_t dropped_declarations_ = 0;
};

}  // namespace onnxkit::detail
