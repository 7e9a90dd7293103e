#include "passes/graph_tree.h"

#include <algorithm>

#include "ir/access.h"
#include "onnxkit/ir/traversal.h"
#include "passes/names.h"
#include "support/nesting.h"

namespace onnxkit {

GraphTree::GraphTree(const Model& model, const FunctionIndex& functions, const Function* function)
    : functions_(functions), is_function_(function != nullptr) {
  HashSet<const Graph*> seen;
  scan(function ? function->body() : model.graph(), 0, seen);
  opset_ = root().opset_version().value_or(0);

  if (function) {
    for (const Ref<Attr>& attr : function->attrs()) {
      for (Graph* graph : attr->graphs()) cite_all(graph);
    }
    return;
  }
  for (const TrainingInfo& step : model.training_info) {
    cite_all(step.initialization.get());
    cite_all(step.algorithm.get());
    for (const Metadata* binding : {&step.initialization_binding, &step.update_binding}) {
      for (const Metadata::Entry& entry : *binding) {
        cite(entry.key);
        cite(entry.value);
      }
    }
  }
}

void GraphTree::scan(Graph& graph, size_t depth, HashSet<const Graph*>& seen) {
  check_nesting(depth, "graphs");
  if (depth > 0 && !seen.insert(&graph).second) {
    has_shared_graphs_ = true;
    return;
  }
  graphs_.push_back(&graph);
  cite_by_reference(graph);
  const bool may_have_gradients = depth > 0 || graph.opset_version(kTrainingDomain);
  if (!may_have_gradients && !IrAccess::may_have_subgraphs(graph)) return;
  for (const Node* node = graph.first_node(); node; node = node->next()) {
    if (is_gradient(*node)) cite_gradient(*node);
    for_each_subgraph(*node, [&](Graph& inner) { scan(inner, depth + 1, seen); });
  }
}

void GraphTree::cite(std::string_view name) {
  if (!name.empty()) cited_.emplace(name);
}

void GraphTree::cite_by_reference(const Graph& graph) {
  for (const QuantizationAnnotation& annotation : graph.quantization_annotations()) {
    cite(annotation.tensor_name);
    for (const Metadata::Entry& entry : annotation.parameter_tensor_names) cite(entry.value);
  }
  for (const Value* value : graph.outputs()) {
    if (!defining_graph(*value)) cite(value->name());
  }
}

void GraphTree::cite_gradient(const Node& node) {
  for (const Attr* attr : node.attrs()) {
    if (!attr->has_value()) continue;
    if (attr->type() == AttrType::kString) cite(attr->as_string());
    if (attr->type() != AttrType::kStrings) continue;
    for (const std::string& name : attr->as_strings()) cite(name);
  }
}

// A guest is spliced into the tree by name, so even the names that it defines are spoken for.
void GraphTree::cite_all(Graph* guest) {
  if (!guest) return;
  for_each_graph(*guest, [&](const Graph& graph) {
    cite_by_reference(graph);
    for (const Value* value : graph.inputs()) cite(value->name());
    for (const Value* value : graph.initializers()) cite(value->name());
    for (const Node* node = graph.first_node(); node; node = node->next()) {
      if (is_gradient(*node)) cite_gradient(*node);
      for (const Value* value : node->outputs()) cite(value->name());
      for (const Value* value : node->inputs()) {
        if (value) cite(value->name());
      }
    }
  });
}

bool GraphTree::can_read_outside(const Graph& subgraph) const {
  // A graph that two nodes hold has two sets of outer values.
  return !has_shared_graphs_ && subgraph.parent() && is_standard(*subgraph.parent());
}

bool GraphTree::feeds_no_initializer(const Graph& subgraph) const {
  const Node* holder = subgraph.parent();
  if (!holder || !is_standard(*holder)) return false;
  size_t fed = holder->inputs().size();
  if (holder->op().is("If")) {
    fed = 0;
  } else if (holder->op().is("Loop")) {
    fed = std::max<size_t>(fed, 2);
  } else if (holder->op().is("Scan") && opset_ < 9) {
    --fed;  // Its first input is the sequence lengths.
  }
  const auto is_plain = [](const Value* input) { return !input->is_initializer(); };
  return static_cast<size_t>(std::ranges::count_if(subgraph.inputs(), is_plain)) == fed;
}

void GraphTree::reserve_names(UniqueNames& names) const {
  names.reserve_value_names(root());
  for (const std::string& name : cited_) names.reserve(name);
}

size_t edit_trees(Model& model, Trees which, const std::function<size_t(const GraphTree&)>& edit) {
  const FunctionIndex functions(model);
  const auto edit_one = [&](const Function* function) {
    const GraphTree tree(model, functions, function);
    const size_t changes = edit(tree);
    if (changes > 0) separate_names(tree);
    return changes;
  };
  size_t changes = edit_one(nullptr);
  if (which == Trees::kAll) {
    for (const Ref<Function>& function : model.functions) changes += edit_one(function.get());
  }
  return changes;
}

}  // namespace onnxkit
