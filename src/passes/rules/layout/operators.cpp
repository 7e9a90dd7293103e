#include "passes/rules/layout/operators.h"

namespace onnxkit {

size_t axis_of(const Node& node, Rewriter& rewriter) {
  const Dims* dims = rewriter.shape(node.input(0));
  if (!dims) throw ShapeError("the rank of its input is not known");
  return normalize_axis(rewriter.call(node).int_attr("axis"), dims->size());
}

}  // namespace onnxkit
