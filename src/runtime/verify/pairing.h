#pragma once

#include <vector>

#include "onnxkit/ir/graph.h"
#include "support/hash_map.h"

namespace onnxkit::runtime::verifying {

/// For values of the second graph, those of the first that they may stand for: the one of the same
/// name, the one that is computed in the same way, or both. Only running them tells which is right.
using Counterparts = HashMap<const Value*, std::vector<const Value*>>;

/// Both graphs are sorted. Constants are not paired.
Counterparts find_counterparts(const Graph& first, const Graph& second);

}  // namespace onnxkit::runtime::verifying
