#include "runtime/model_parts.h"

#include "ir/scopes.h"

namespace onnxkit::runtime {
namespace {

Port port_of(const Value& value, bool has_default) {
  return {std::string(value.name()), value.type() ? value.type()->clone() : Type::unknown(),
          value.shape() ? value.shape()->clone() : Ref<Shape>(), has_default};
}

}  // namespace

std::vector<Value*> feedable_inputs(const Model& model) {
  std::vector<Value*> inputs;
  for (Value* input : model.graph().inputs()) {
    if (model.ir_version >= 4 || !input->is_initializer()) inputs.push_back(input);
  }
  return inputs;
}

std::vector<Port> input_ports(const Model& model) {
  std::vector<Port> ports;
  for (const Value* input : feedable_inputs(model))
    ports.push_back(port_of(*input, input->is_initializer()));
  return ports;
}

std::vector<Port> output_ports(const Model& model) {
  std::vector<Port> ports;
  for (const Value* output : model.graph().outputs()) ports.push_back(port_of(*output, false));
  return ports;
}

std::vector<const Node*> nodes_in_order(const Graph& graph) {
  std::vector<const Node*> nodes;
  for (const Node* node : order_if_unsorted(graph)) {
    if (node->graph() == &graph) nodes.push_back(node);
  }
  if (!nodes.empty()) return nodes;
  for (const Node* node = graph.first_node(); node; node = node->next()) nodes.push_back(node);
  return nodes;
}

}  // namespace onnxkit::runtime
