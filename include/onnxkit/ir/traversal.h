#pragma once

#include <functional>

#include "onnxkit/ir/graph.h"
#include "onnxkit/ir/model.h"

// Walks that go into subgraphs. The visitor may edit the graphs as it could in a plain loop; the
// subgraphs of a node that it removes are skipped. Past limits::kMaxNesting they throw LimitError.

namespace onnxkit {

/// Each node in order, followed by the nodes of its subgraphs.
void for_each_node(const Graph& graph, const std::function<void(Node&)>& visit);

/// The graph, then each subgraph at any depth, outer ones first.
void for_each_graph(Graph& graph, const std::function<void(Graph&)>& visit);

/// The graphs that no node holds: the main graph, then each function's body and default attributes,
/// then the training graphs.
void for_each_root_graph(const Model& model, const std::function<void(Graph&)>& visit);

/// The same as above, from each root graph.
void for_each_node(const Model& model, const std::function<void(Node&)>& visit);
void for_each_graph(const Model& model, const std::function<void(Graph&)>& visit);

/// Each initializer and each tensor in an attribute, once for every place that holds it.
void for_each_tensor(const Graph& graph, const std::function<void(Tensor&)>& visit);
void for_each_tensor(const Model& model, const std::function<void(Tensor&)>& visit);

}  // namespace onnxkit
