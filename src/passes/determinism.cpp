#include "passes/determinism.h"

#include <algorithm>

#include "onnxkit/tensor/elements.h"

namespace onnxkit {
namespace {

bool is_constant_false(const Value& value, const GraphTree& tree) {
  static const OpId constant("Constant");
  const Tensor* tensor = nullptr;
  if (const Node* producer = value.producer(); producer && tree.is_op(*producer, constant)) {
    const Attr* attr = producer->find_attr("value");
    if (attr && attr->tensors().size() == 1) tensor = attr->tensors().front().get();
  } else if (value.is_initializer() && !value.is_graph_input() && !tree.is_cited(value)) {
    tensor = value.const_value();
  }
  return tensor && tensor->dtype() == DataType::kBool && tensor->element_count() == 1 &&
         to_int64s(*tensor).front() == 0;
}

// From version 7 to 11 the model does not say, and the runtime chooses.
bool is_inference_dropout(const Node& node, const GraphTree& tree) {
  if (tree.opset() >= 12) return !node.input(2) || is_constant_false(*node.input(2), tree);
  const Attr* is_test = node.find_attr("is_test");
  return tree.opset() < 7 && is_test && is_test->has_value() && is_test->type() == AttrType::kInt &&
         is_test->as_int() != 0;
}

bool is_random(const Node& node, const GraphTree& tree) {
  const std::string_view type = node.op().type();
  if (type == "Dropout") return !is_inference_dropout(node, tree);
  // A seed also gives away a random operator from a newer ONNX.
  return type.starts_with("Random") || type == "Bernoulli" || type == "Multinomial" ||
         node.find_attr("seed") != nullptr;
}

bool may_stand_for_graph(const Attr* attr) {
  return attr->is_reference() &&
         (attr->type() == AttrType::kGraph || attr->type() == AttrType::kGraphs ||
          attr->type() == AttrType::kUndefined);
}

}  // namespace

Determinism::Determinism(const Model& model, bool trust_unknown_operators)
    : holds_for_function_(model.functions.size()),
      trust_unknown_operators_(trust_unknown_operators) {
  const FunctionIndex index(model);
  const CallGraph calls(model, index);
  for (const size_t function : calls.callees_first()) {
    const GraphTree tree(model, index, model.functions[function].get());
    bool holds = !index.is_defined_twice(model.functions[function]->id());
    for (const Graph* graph : tree.graphs()) {
      for (const Node* node = graph->first_node(); node && holds; node = node->next()) {
        holds = holds_for(*node, tree);
      }
    }
    holds_for_function_[function] = holds;
  }
}

bool Determinism::holds_for(const Node& node, const GraphTree& tree) const {
  if (std::ranges::any_of(node.attrs(), may_stand_for_graph)) return false;
  const OpId op = node.op();
  const auto function = tree.functions().find(op);
  if (function && !holds_for_function_[*function]) return false;
  if (op.in_standard_domain()) return !is_random(node, tree);
  if (op.domain() == "ai.onnx.ml" || trust_unknown_operators_) return true;
  return function && !is_runtime_domain(op.domain());
}

}  // namespace onnxkit
