#pragma once

#include "onnxkit/ir/model.h"
#include "support/hash_map.h"

namespace onnxkit::detail {

/// Each node of a subgraph that cannot run, the nodes that hold it, and those that it depends on.
///
/// The model runs as long as that subgraph is not entered. But runtimes infer shapes in all
/// subgraphs when they load it, and would refuse it if simpler nodes let them see the conflict.
/// The model must be sorted.
HashSet<const Node*> nodes_behind_failing_subgraphs(const Model& model);

}  // namespace onnxkit::detail
