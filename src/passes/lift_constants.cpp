// k = Constant<value = t>(); f(k)   ->   <k = t> f(k)
//
// An initializer that is not an input is a constant. Before IR version 4 there is no such thing,
// and a function's body can hold no initializer at all. A `sparse_value` stays, since the node
// gives a dense tensor and the initializer would be a sparse one.

#include "onnxkit/passes/common.h"
#include "ops/arguments.h"
#include "passes/graph_tree.h"
#include "support/ownership.h"

namespace onnxkit {
namespace {

Ref<Tensor> tensor_of(const Attr& attr, bool lift_all) {
  if (attr.type() == AttrType::kSparseTensor) return nullptr;
  if (attr.type() != AttrType::kTensor) return lift_all ? tensor_of_constant(attr) : nullptr;
  if (!tensor_of_constant(attr)) return nullptr;
  // The initializer renames its tensor, which others may hold too.
  using detail::Ownership;
  Tensor& tensor = attr.as_tensor();
  const bool is_shared = Ownership::count(attr) > 1 || Ownership::count(tensor) > 1;
  return is_shared ? tensor.clone() : &tensor;
}

bool lift(Node& node, const GraphTree& tree, const LiftConstantsOptions& options) {
  if (node.attrs().size() != 1 || node.outputs().size() != 1 || !node.inputs().empty())
    return false;
  if (!node.device_configurations().empty() || !node.unknown_fields().empty()) return false;
  Graph& graph = *node.graph();
  Value& value = *node.output();
  if (value.is_graph_output() || tree.is_cited(value) || value.name().empty() ||
      graph.find_initializer(value.name())) {
    return false;
  }
  Ref<Tensor> tensor = tensor_of(*node.attrs().front(), options.lift_all_constants);
  if (!tensor || tensor->element_count() < options.min_elements) return false;

  Value& initializer = graph.add_initializer(value.name(), std::move(tensor));
  if (value.has_annotations()) initializer.copy_annotations_from(value);
  if (options.on_lift) options.on_lift(value, initializer);
  value.replace_all_uses_with(initializer);
  graph.erase(node);
  return true;
}

}  // namespace

size_t LiftConstantsPass::apply(Model& model) {
  if (model.ir_version < 4) return 0;
  const OpId constant("Constant");
  const Trees which = options_.skip_functions ? Trees::kMainGraph : Trees::kAll;
  return edit_trees(model, which, [&](const GraphTree& tree) {
    size_t lifted = 0;
    for (Graph* graph : tree.graphs().subspan(tree.is_function() ? 1 : 0)) {
      for (Node* next = graph->first_node(); next;) {
        Node& node = *std::exchange(next, next->next());
        if (tree.is_op(node, constant) && lift(node, tree, options_)) ++lifted;
      }
    }
    return lifted;
  });
}

}  // namespace onnxkit
