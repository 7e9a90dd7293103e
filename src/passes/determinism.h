#pragma once

#include <vector>

#include "passes/graph_tree.h"

namespace onnxkit {

/// Tells which nodes always give the same outputs for the same inputs.
class Determinism {
 public:
  /// `trust_unknown_operators` takes operators of unknown domains to be deterministic.
  Determinism(const Model& model, bool trust_unknown_operators);

  /// Looks into the function that the node calls, but not into the node's own subgraphs.
  bool holds_for(const Node& node, const GraphTree& tree) const;

 private:
  std::vector<bool> holds_for_function_;
  bool trust_unknown_operators_;
};

}  // namespace onnxkit
