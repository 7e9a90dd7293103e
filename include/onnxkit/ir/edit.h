#pragma once

#include <string_view>

#include "onnxkit/ir/graph.h"
#include "onnxkit/support/span.h"

// Edits of several steps. One that is refused throws ArgumentError and changes nothing.

namespace onnxkit {

struct Replacement {
  /// The new nodes go after this one, which may be among the old.
  Node* insertion_point = nullptr;
  std::vector<Node*> old_nodes;
  std::vector<Node*> new_nodes;
  /// Pairs, by position.
  std::vector<Value*> old_values;
  std::vector<Value*> new_values;
};

/// Puts new nodes in the place of old ones, which are erased.
///
/// Each new value takes over the readers of its old value and its place among the graph outputs. It
/// also takes its name, type, shape and constant, and keeps its own where the old value has none.
/// The new nodes go on reading what they were given. Refused if something that stays would read an
/// output of an old node.
void replace_nodes_and_values(Graph& graph, const Replacement& replacement);

/// Removes nodes that may read each other, and disconnects them from their inputs. Refused if any
/// other node reads one of their outputs, or if one is a graph output.
void erase_nodes(Graph& graph, Span<Node*> nodes);

/// Renames values all at once, so that initializers can swap names.
void rename_values(Span<Value*> values, Span<std::string_view> names);

}  // namespace onnxkit
