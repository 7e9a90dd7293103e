#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/call_graph.h"
#include "analysis/inference/observer.h"
#include "analysis/inference/operators.h"
#include "analysis/inference/repetition.h"
#include "onnxkit/analysis/shapes.h"
#include "onnxkit/ops/shape_context.h"
#include "ops/facts.h"
#include "ops/size_knowledge.h"
#include "support/address_map.h"
#include "support/hash_map.h"

namespace onnxkit {

/// Walks a model, applying each node's rule and keeping a fact for each value.
class InferenceEngine {
 public:
  /// How a subgraph is being walked.
  enum class Visit : uint8_t {
    kFinal,
    /// To see what comes out, while the inputs of a loop are not settled. It leaves no report.
    kTrial,
    /// It is known never to run, so a conflict in it is no fault.
    kUnreachable,
  };

  /// See SizeKnowledge for `may_assume`.
  InferenceEngine(const Model& model, bool may_assume);

  void set_observer(std::function<void(const InferredNode&)> observer) {
    observer_ = std::move(observer);
  }

  /// Infers the main graph.
  void run();
  /// Restates every fact with all that was learned by the end.
  void apply_conditions();

  /// Equal facts are one object, which lives as long as the engine.
  const Fact& fact(const Value& value) const noexcept;
  detail::SizeKnowledge& sizes() noexcept { return sizes_; }
  const std::vector<ShapeConflict>& conflicts() const noexcept { return conflicts_; }

  /// Their counts are all 0.
  const std::vector<ShapeGap>& gaps() const noexcept { return gaps_; }
  /// The position in gaps() of the reason why a value is unresolved.
  std::optional<size_t> gap_of(const Value& value) const noexcept;

  // --- For following a sorted main graph while it is edited. No gaps are recorded. ---

  /// Binds its inputs and its initializers.
  void start();
  /// False if the node cannot run. The last of conflicts() then says why.
  bool infer(const Node& node);
  void bind_constant(const Value& initializer);
  /// Takes `fact` to hold from now on, in place of what was known.
  void assume(const Value& value, Fact fact) {
    forget(value);
    bind(value, std::move(fact), kNoGap);
  }
  /// Adds what another fact about the same value knows. Where both know a size, `other` wins unless
  /// it is less definite.
  void refine(const Value& value, const Fact& other);
  /// Before the value is erased. This may let go of the constant in its fact.
  void forget(const Value& value);
  /// Whether conditions that were learned since would simplify its fact.
  bool is_outdated(const Value& value) const;
  const Operator& operator_of(OpId op) { return frames_.front().operators[op]; }

  // --- For the operators that have subgraphs. ---

  /// Gives the graph's first inputs these facts, and returns those of its outputs.
  std::vector<Fact> infer_subgraph(const Graph& graph, std::vector<Fact> inputs, Visit visit);
  /// Whether walking the same nodes again is still within the limit.
  bool can_repeat() const noexcept { return repetition_.is_within_limit(); }
  /// Gives each unknown size of a tensor, and the length of a sequence, a symbol.
  void name_unknown_sizes(Fact& fact);

 private:
  static constexpr uint32_t kNoGap = UINT32_MAX;

  struct SharedFact : Fact {
    size_t holders = 0;
  };

  struct Entry {
    SharedFact* fact = nullptr;
    uint32_t gap = kNoGap;
  };

  // The main graph, or one call of a function.
  struct Frame {
    OperatorTable& operators;
    const Function* function = nullptr;
    std::span<Attr* const> attrs;
  };

  // The lists that a node is inferred with, kept to save allocating them.
  struct Scratch {
    std::vector<const Fact*> inputs;
    std::vector<Fact> outputs;
    std::vector<const Fact*> bound;
  };

  struct FactHash {
    size_t operator()(const Fact* fact) const noexcept { return hash_fact(*fact); }
  };
  struct SameFact {
    bool operator()(const Fact* a, const Fact* b) const noexcept { return same_fact(*a, *b); }
  };

  bool is_repeating() const noexcept { return visit_ == Visit::kTrial || !calls_.empty(); }
  void declare_interface();
  void bind_initializers(const Graph& graph, size_t fed_inputs);
  Fact declared_fact(const Value& value,
                     Expr (detail::SizeKnowledge::*size_named)(std::string_view));
  void infer_nodes(const Graph& graph);
  std::span<Attr* const> resolve_attrs(const Node& node, std::vector<Ref<Attr>>& owned,
                                       std::vector<Attr*>& resolved) const;
  void apply_rule(const Operator& op, ShapeContext& context);
  void call_function(const Function& function, ShapeContext& context);
  void use_declarations(ShapeContext& context, std::string reason);
  void tidy(Fact& fact);
  uint32_t find_gap(const Node& node, const Value& value, const ShapeContext& context,
                    std::string_view conflict);
  uint32_t inherited_gap(const Node& node) const;
  uint32_t add_gap(ShapeGap gap);
  void add_conflict(ShapeConflict conflict);
  void bind(const Value& value, Fact fact, uint32_t gap);
  void forget_graph(const Graph& graph);
  OperatorTable& operators_for(const Graph& root);

  const Model& model_;
  FunctionIndex functions_;
  detail::SizeKnowledge sizes_;
  std::function<void(const InferredNode&)> observer_;

  std::deque<SharedFact> facts_;
  HashSet<Fact*, FactHash, SameFact> distinct_facts_;
  AddressMap<Value, Entry> entries_;
  HashMap<const Graph*, std::unique_ptr<OperatorTable>> operator_tables_;
  // The order to take the nodes in, for the graphs of a root that is not sorted.
  HashMap<const Graph*, std::vector<const Node*>> orders_;
  // The inputs of the functions being called that their callers omit.
  HashSet<const Value*> omitted_;

  std::vector<Frame> frames_;
  std::vector<const Node*> calls_;
  size_t depth_ = 0;
  std::deque<Scratch> scratch_;
  uint64_t visited_nodes_ = 0;
  Visit visit_ = Visit::kFinal;
  Repetition repetition_;
  // What an unresolved input of the subgraph or function being entered is put down to.
  const Node* holder_ = nullptr;

  std::vector<ShapeConflict> conflicts_;
  bool records_gaps_ = true;
  std::vector<ShapeGap> gaps_;
};

}  // namespace onnxkit
