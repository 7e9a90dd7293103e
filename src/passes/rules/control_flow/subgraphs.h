#pragma once

#include <functional>

#include "onnxkit/passes/rewriter.h"

namespace onnxkit {

/// The node must have it, as each does that inference has accepted.
inline Graph& graph_attr(const Node& node, std::string_view name) {
  return node.find_attr(name)->as_graph();
}

/// The node, and each node in its subgraphs at any depth.
void for_each_node_within(const Node& node, const std::function<void(const Node&)>& visit);
size_t count_nodes_within(const Node& node);

/// Whether copies of its subgraphs would mean the same: nothing in them is referred to by name,
/// and no initializer is sparse.
bool can_copy_subgraphs(const Node& node, Rewriter& rewriter);

}  // namespace onnxkit
