// y = Softmax(x)   ->   y = Softmax<axis = -1>(x)
//
// An attribute that a node omits has the default of its schema, so stating it changes nothing. The
// few defaults of which that is not true are left out.

#include "onnxkit/ops/schema.h"
#include "onnxkit/passes/common.h"
#include "ops/default_attr.h"
#include "passes/graph_tree.h"

namespace onnxkit {
namespace {

bool has_two_directions(const Node& node) {
  const Attr* direction = node.find_attr("direction");
  return direction && direction->type() == AttrType::kString && direction->has_value() &&
         direction->as_string() == "bidirectional";
}

bool can_state_default(const Node& node, const Schema& schema, const AttrSpec& spec) {
  const OpId op = schema.op;
  // This default lists an activation for each of two directions.
  if (op.is("RNN") && spec.name == "activations") return has_two_directions(node);
  // This one is misspelled.
  if (op.is("GRU") && spec.name == "direction") return schema.since_version > 1;
  // These take only one of `default_int64`, `default_string` and the like, and which one can say in
  // which direction they map.
  const bool maps_labels =
      op.domain() == "ai.onnx.ml" && (op.type() == "LabelEncoder" || op.type() == "CategoryMapper");
  return !maps_labels;
}

size_t add_defaults(Node& node, const Schema& schema) {
  size_t added = 0;
  for (const AttrSpec& spec : schema.attrs) {
    if (spec.is_required || node.find_attr(spec.name)) continue;
    if (!can_state_default(node, schema, spec)) continue;
    if (const Ref<Attr> attr = default_attr(spec)) {
      node.set_attr(attr);
      ++added;
    }
  }
  return added;
}

}  // namespace

size_t AddDefaultAttributesPass::apply(Model& model) {
  const auto schema_for = [&](const Node& node, const GraphTree& tree) -> const Schema* {
    if (tree.functions().find(node.op())) return nullptr;
    std::optional<int64_t> opset = options_.opset_of ? options_.opset_of(node) : std::nullopt;
    if (!opset) opset = tree.root().opset_version(node.op().domain());
    if (!opset) opset = model.graph().opset_version(node.op().domain());
    return opset ? find_schema(node.op(), *opset) : nullptr;
  };
  return edit_trees(model, Trees::kAll, [&](const GraphTree& tree) {
    size_t added = 0;
    for (Graph* graph : tree.graphs()) {
      for (Node* node = graph->first_node(); node; node = node->next()) {
        if (const Schema* schema = schema_for(*node, tree)) added += add_defaults(*node, *schema);
      }
    }
    return added;
  });
}

}  // namespace onnxkit
