#pragma once

#include <string>

#include "onnxkit/analysis/shapes.h"
#include "onnxkit/ir/graph.h"
#include "onnxkit/symbolic/expr.h"
#include "support/hash_map.h"

namespace onnxkit {

/// Turns sizes into dimensions that a model can declare.
class DimWriter {
 public:
  explicit DimWriter(const Graph& main_graph);
  /// For sizes from `analysis`, some of whose names it made up.
  DimWriter(const Graph& main_graph, const ShapeAnalysis& analysis);

  /// A number, a name, or the text of an expression. Unset for a size that is not resolved, and for
  /// a text that other tools could not evaluate or would take for another size.
  Dim operator()(const Expr& size);

  bool has_made_up_name(const Expr& size) const;
  /// For an input or an output of the model. A name that was made up changes with the graph, so a
  /// size that has one is left unset.
  Dim for_interface(const Expr& size) { return has_made_up_name(size) ? Dim() : (*this)(size); }

 private:
  HashSet<std::string> input_names_;
  HashSet<std::string> made_up_names_;
  HashMap<Expr, Dim, std::hash<Expr>> written_;
};

}  // namespace onnxkit
