// k = Constant<value = t>(); f(k)   ->   <k = t> f(k)
//
// An initializer that is not an input is a constant. Before IR version 4 there is no such thing,
// and a function's body can hold no initializer at all. A `sparse_value` stays, since the node
// gives a dense tensor and the initializer would be a sparse one.

#include "onnxkit/passes/common.h"
#include "passes/graph_tree.h"
#include "support/ownership.h"

namespace onnxkit {
namespace {

template <typename T>
Ref<Tensor> list_of(const std::vector<T>& values) {
  return Tensor::from_values<T>({static_cast<int64_t>(values.size())}, values);
}

// Null unless it is one of the attributes of Constant, with a value of the right type.
Ref<Tensor> tensor_of(const Attr& attr, bool lift_all) {
  const auto is = [&](std::string_view name, AttrType type) {
    return attr.name() == name && attr.type() == type && attr.has_value();
  };
  if (is("value", AttrType::kTensor)) {
    // The initializer renames its tensor, which others may hold too.
    using detail::Ownership;
    Tensor& tensor = attr.as_tensor();
    const bool is_shared = Ownership::count(attr) > 1 || Ownership::count(tensor) > 1;
    return is_shared ? tensor.clone() : &tensor;
  }
  if (!lift_all) return nullptr;
  if (is("value_int", AttrType::kInt)) return Tensor::from_values<int64_t>({}, {attr.as_int()});
  if (is("value_ints", AttrType::kInts)) return list_of(attr.as_ints());
  if (is("value_float", AttrType::kFloat)) {
    return Tensor::from_values<float>({}, {static_cast<float>(attr.as_float())});
  }
  if (is("value_floats", AttrType::kFloats)) {
    return list_of(std::vector<float>(attr.as_floats().begin(), attr.as_floats().end()));
  }
  if (is("value_string", AttrType::kString)) return Tensor::from_strings({}, {attr.as_string()});
  if (is("value_strings", AttrType::kStrings)) {
    return Tensor::from_strings({static_cast<int64_t>(attr.as_strings().size())},
                                attr.as_strings());
  }
  return nullptr;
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
