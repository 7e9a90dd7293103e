#include "runtime/verify/dataflow.h"

#include "onnxkit/ir/clone.h"
#include "onnxkit/ir/traversal.h"
#include "onnxkit/passes/common.h"

namespace onnxkit::runtime::verifying {

Ref<Model> sorted_copy(const Model& model) {
  Ref<Model> copy = clone(model);
  try {
    SortTopologicallyPass().run(*copy);
  } catch (const PassError&) {  // NOLINT(bugprone-empty-catch): ONNX Runtime reports the cycle.
  }
  return copy;
}

std::vector<const Value*> values_read_by(const Node& node) {
  std::vector<const Value*> values;
  const auto add = [&](const auto& candidates) {
    for (const Value* value : candidates) {
      if (value && value->graph() == node.graph()) values.push_back(value);
    }
  };
  add(node.inputs());
  for (const Attr* attr : node.attrs()) {
    for (const Graph* subgraph : attr->graphs()) {
      for_each_node(*subgraph, [&](const Node& inner) { add(inner.inputs()); });
    }
  }
  return values;
}

const Tensor* constant_in(const Value& value) {
  if (value.is_initializer()) return value.const_value();
  const Node* producer = value.producer();
  const Attr* attr =
      producer && producer->op().is("Constant") ? producer->find_attr("value") : nullptr;
  return attr && attr->tensors().size() == 1 ? attr->tensors().front().get() : nullptr;
}

bool reads_only_shapes(const Node& node) {
  return node.op().is("Shape") || node.op().is("Size") || node.op().is("EyeLike");
}

}  // namespace onnxkit::runtime::verifying
