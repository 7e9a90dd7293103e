#pragma once

#include <vector>

#include "ir/access.h"
#include "onnxkit/ir/graph.h"

namespace onnxkit {

/// An entry of `value_info`: exactly one of the two is set.
struct ValueInfoEntry {
  const Value* value = nullptr;
  const StrayValueInfo* stray = nullptr;
};

/// What a graph's `value_info` should hold: the entries that it was read with, in their order, and
/// then each value with a type or annotations that nothing else records. The inputs and outputs of
/// a function's body are bare names, so there they count too.
std::vector<ValueInfoEntry> value_info_list(const Graph& graph, bool is_function_body);

/// For each of the graph's inputs or outputs, the stray that stands in for it, or null.
std::vector<const StrayValueInfo*> stray_declarations(const Graph& graph, Listing listing);

}  // namespace onnxkit
