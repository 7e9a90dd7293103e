#pragma once

#include <vector>

#include "onnxkit/ir/model.h"

namespace onnxkit::runtime::verifying {

/// A copy whose nodes are in order, which the walks here rely on. It shares the weights.
Ref<Model> sorted_copy(const Model& model);

/// The node's inputs, then the values of its own graph that its subgraphs read.
std::vector<const Value*> values_read_by(const Node& node);

/// What an initializer or a Constant node holds; else null.
const Tensor* constant_in(const Value& value);

/// Whether the node's outputs follow from the shapes of its inputs alone.
bool reads_only_shapes(const Node& node);

}  // namespace onnxkit::runtime::verifying
