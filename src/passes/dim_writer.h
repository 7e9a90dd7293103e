#pragma once

#include <string>

#include "onnxkit/ir/graph.h"
#include "onnxkit/symbolic/expr.h"
#include "support/hash_map.h"

namespace onnxkit {

/// Turns sizes into dimensions that a model can declare.
class DimWriter {
 public:
  explicit DimWriter(const Graph& main_graph);

  /// A number, a name, or the text of an expression. Unset for a size that is not resolved, and for
  /// a text that other tools could not evaluate or would take for another size.
  Dim operator()(const Expr& size);

 private:
  HashSet<std::string> input_names_;
  HashMap<Expr, Dim, std::hash<Expr>> written_;
};

}  // namespace onnxkit
