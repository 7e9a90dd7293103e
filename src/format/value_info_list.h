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

/// The stray that stands in for `value` at `index` of the graph's inputs or outputs, or null.
const StrayValueInfo* stray_declaration(const Graph& graph, Listing listing, size_t index,
                                        const Value& value);

}  // namespace onnxkit
