#pragma once

#include <cstddef>
#include <vector>

#include "onnxkit/ir/graph.h"
#include "onnxkit/ops/schema.h"

// What a schema asks of a node, for the checker and for whatever relies on it.

namespace onnxkit {

struct CountRange {
  size_t least = 0;
  size_t most = 0;

  bool contains(size_t count) const noexcept { return count >= least && count <= most; }
};

/// How many inputs or outputs a node may list, those that it omits included.
CountRange count_range(const std::vector<Parameter>& parameters) noexcept;

/// The parameter at this position, if a node that reaches it may not leave it empty; else null.
const Parameter* required_input(const Schema& schema, size_t index) noexcept;

/// Whether the node has as many inputs and outputs as the schema allows, and omits only optional
/// inputs.
bool fits_arity(const Node& node, const Schema& schema);

/// Whether code may take the node's inputs, outputs and attributes as the schema has them. It is
/// stricter than the checker: no list has a gap, and each attribute is known and has a value.
bool fits_schema(const Node& node, const Schema& schema);

}  // namespace onnxkit
