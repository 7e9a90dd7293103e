#include "onnxkit/ir/traversal.h"

#include "ir/access.h"
#include "support/nesting.h"

namespace onnxkit {
namespace {

// Calls `visit_graph` on entering each graph and `visit_node` on each node; either may be null.
void walk(Graph& graph, size_t depth, const std::function<void(Graph&)>* visit_graph,
          const std::function<void(Node&)>* visit_node) {
  check_nesting(depth, "graphs");
  NodeIterator position = graph.begin();  // Holds the graph through the visit.
  if (visit_graph) {
    (*visit_graph)(graph);
    position = graph.begin();
  }
  if (!visit_node && !IrAccess::may_have_subgraphs(graph)) return;
  for (; position != Graph::end(); ++position) {
    if (visit_node) (*visit_node)(*position);
    // The node is looked up anew each time, since a visit may remove it or change its attributes.
    for (size_t i = 0; position.current() && i < position->attrs().size(); ++i) {
      for (Graph* inner : position->attrs()[i]->graphs()) {
        walk(*inner, depth + 1, visit_graph, visit_node);
      }
    }
  }
}

}  // namespace

void for_each_node(const Graph& graph, const std::function<void(Node&)>& visit) {
  walk(const_cast<Graph&>(graph), 0, nullptr, &visit);  // The graph itself is not handed out.
}

void for_each_graph(Graph& graph, const std::function<void(Graph&)>& visit) {
  walk(graph, 0, &visit, nullptr);
}

void for_each_root_graph(const Model& model, const std::function<void(Graph&)>& visit) {
  std::vector<Ref<Graph>> roots{&model.graph()};
  for (const Ref<Function>& function : model.functions) {
    roots.emplace_back(&function->body());
    for (const Ref<Attr>& attr : function->attrs()) {
      roots.insert(roots.end(), attr->graphs().begin(), attr->graphs().end());
    }
  }
  for (const TrainingInfo& step : model.training_info) {
    if (step.initialization) roots.push_back(step.initialization);
    if (step.algorithm) roots.push_back(step.algorithm);
  }
  for (const Ref<Graph>& root : roots) visit(*root);
}

void for_each_node(const Model& model, const std::function<void(Node&)>& visit) {
  for_each_root_graph(model, [&](Graph& root) { for_each_node(root, visit); });
}

void for_each_graph(const Model& model, const std::function<void(Graph&)>& visit) {
  for_each_root_graph(model, [&](Graph& root) { for_each_graph(root, visit); });
}

void for_each_tensor(const Graph& graph, const std::function<void(Tensor&)>& visit) {
  const std::function<void(Graph&)> visit_graph = [&](Graph& each) {
    for (const Value* value : each.initializers()) {
      if (value->const_value()) visit(*value->const_value());
    }
  };
  const std::function<void(Node&)> visit_node = [&](Node& node) {
    for (const Attr* attr : node.attrs()) {
      for (const Ref<Tensor>& tensor : attr->tensors()) visit(*tensor);
    }
  };
  walk(const_cast<Graph&>(graph), 0, &visit_graph, &visit_node);
}

void for_each_tensor(const Model& model, const std::function<void(Tensor&)>& visit) {
  for_each_root_graph(model, [&](const Graph& root) { for_each_tensor(root, visit); });
  for (const Ref<Function>& function : model.functions) {
    for (const Ref<Attr>& attr : function->attrs()) {
      for (const Ref<Tensor>& tensor : attr->tensors()) visit(*tensor);
    }
  }
}

}  // namespace onnxkit
