#pragma once

#include "onnxkit/ir/graph.h"

// Questions about where values come from, which sorting, checking and the passes share.

namespace onnxkit {

/// The graph that has the value as an input, an initializer or an output of a node; else null.
/// Unlike Value::graph(), being listed as a graph output does not count.
inline Graph* defining_graph(const Value& value) noexcept {
  if (value.producer()) return value.producer()->graph();
  return value.is_graph_input() || value.is_initializer() ? value.graph() : nullptr;
}

/// Whether a node reads it or a graph returns it.
inline bool is_read(const Value& value) noexcept {
  return value.has_uses() || value.is_graph_output();
}

/// Whether it only holds the place of an optional output that its node does not compute.
inline bool is_omitted_output(const Value& value) noexcept {
  return value.has_name() && value.name().empty() && value.producer() && !is_read(value);
}

/// Calls `visit(Graph&)` for each graph in the node's attributes, which it must not change.
template <typename Visit>
// NOLINTNEXTLINE(misc-no-recursion): its callers bound the depth.
void for_each_subgraph(const Node& node, const Visit& visit) {
  for (const Attr* attr : node.attrs()) {
    if (attr->type() != AttrType::kGraph && attr->type() != AttrType::kGraphs) continue;
    for (Graph* graph : attr->graphs()) visit(*graph);
  }
}

/// Whether an initializer's type and shape, as far as they are declared, describe its tensor.
bool declaration_fits(const Value& value, const Tensor& tensor);

/// The nodes of a graph and its subgraphs in an order in which they can run. Empty if they are in
/// one already, or if there is none.
std::vector<const Node*> order_if_unsorted(const Graph& graph);

/// Whether `value` is `original`, or comes from it through Identity nodes alone.
bool is_copy_of(const Value& value, const Value& original) noexcept;

/// A node of the graph or of its subgraphs that depends on itself; null if none does.
const Node* find_cycle(const Graph& graph);

}  // namespace onnxkit
