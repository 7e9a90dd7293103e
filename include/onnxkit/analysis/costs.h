#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "onnxkit/ir/model.h"
#include "onnxkit/symbolic/expr.h"

namespace onnxkit {

/// To tell which of two costs is the larger, each named size is taken to be this.
inline constexpr int64_t kNominalSize = 128;

struct OperatorMacs {
  OpId op;
  Expr macs;
};

/// Nodes of one operator whose work is left out for one reason.
struct UncountedNodes {
  const Node* first = nullptr;
  size_t count = 0;
  /// Escaped.
  std::string reason;
};

/// What one run of a model takes. It points into the model. A sum is unknown if it overflows or
/// passes limits::kMaxExpressionSize.
struct ModelCosts {
  /// The multiply-accumulates of convolutions, matrix products, recurrent layers and attention,
  /// without biases, and with nothing taken off for padding or masks.
  Expr macs = 0;
  /// The largest first.
  std::vector<OperatorMacs> macs_by_operator;
  std::vector<UncountedNodes> uncounted;

  /// The outputs of all nodes but Constant. A subgraph counts once, and a function at each call.
  Expr activation_bytes = 0;
  /// Those that are live at `peak_node`, if the nodes run in order and each output has a buffer of
  /// its own until its last reader is done.
  Expr peak_bytes = 0;
  /// Where the most is live at the nominal size. Null if no activation has a known size.
  const Node* peak_node = nullptr;
  /// How many activations are left out, because their size is not known.
  size_t unsized_activations = 0;
};

/// Infers the shapes as ShapeAnalysis does. An invalid model gives what can be counted.
ModelCosts compute_costs(const Model& model);

}  // namespace onnxkit
