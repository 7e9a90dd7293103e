#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "analysis/call_graph.h"
#include "analysis/inference/observer.h"
#include "analysis/mac_formulas.h"
#include "onnxkit/analysis/costs.h"
#include "support/hash_map.h"

// The two halves of compute_costs(). Each is shown the nodes that can run, as inference meets them.

namespace onnxkit {

/// The cost with each name at kNominalSize; the largest int64 if that is not known.
int64_t nominal_cost(const Expr& cost);

class MacCounter {
 public:
  explicit MacCounter(const Model& model);
  void add(const InferredNode& inferred);
  void finish(ModelCosts& costs);

  using Tally = HashMap<OpId, Expr>;
  /// The work in the graph since it was last taken, which finish() then leaves out.
  Tally take(const Graph& graph);

 private:
  Tally take(const OpCall& call, std::string_view attr_name);
  void credit(const Node& node, const Tally& tally, const Expr& times);
  void leave_out(const Node& node, std::string_view reason);
  void add_operator(const InferredNode& inferred);
  void add_control_flow(const OpCall& call);
  void add_branches(const OpCall& call);
  Expr trip_count(const OpCall& call) const;
  bool is_set_by_inputs(const Expr& size) const;

  struct Method {
    MacFormula formula = nullptr;
    bool lacks_formula = false;
  };

  const Model& model_;
  FunctionIndex functions_;
  HashSet<std::string> input_dims_;
  HashMap<OpId, Method> methods_;
  // For one run of each graph, until the node that runs it takes it.
  HashMap<const Graph*, Tally> tallies_;
  // Graph outputs that are known to be true.
  HashSet<const Value*> true_outputs_;
  HashMap<std::string, UncountedNodes> uncounted_;
};

class ActivationCounter {
 public:
  void add(const InferredNode& inferred);
  void finish(const Graph& main_graph, ModelCosts& costs);

 private:
  // The steps through which one activation is live, both included.
  struct Lifetime {
    size_t first;
    size_t last;
    size_t size;  // Its position in `sizes_`.
  };

  void keep_until_now(const Value* value);
  void read(const Node& reader, const Value& value);

  std::vector<const Node*> steps_;
  std::vector<Lifetime> lifetimes_;
  // A value in a function has a lifetime for each call.
  HashMap<const Value*, size_t> latest_lifetime_;
  // What the subgraphs of a node have read from around it.
  HashMap<const Node*, std::vector<const Value*>> captured_;
  // Each distinct size in bytes, and how many activations have it.
  HashMap<Expr, int64_t, std::hash<Expr>> sizes_;
  size_t unsized_ = 0;
};

}  // namespace onnxkit
