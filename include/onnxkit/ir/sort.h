#pragma once

#include "onnxkit/ir/graph.h"

namespace onnxkit {

/// Orders the nodes of a graph and of its subgraphs so that each comes after those that it reads. A
/// node reads whatever its subgraphs read. Returns whether any node moved.
///
/// A sorted graph is left alone after one linear pass. Otherwise a node that is read too early
/// moves up to just before its first reader. No name changes, so a name that a subgraph shares with
/// a later node can come to clash with it: SortTopologicallyPass sees to that too.
///
/// Throws ArgumentError for a cycle, and changes nothing.
bool sort_topologically(Graph& graph);

}  // namespace onnxkit
