#pragma once

#include <vector>

#include "passes/surgery/merge_steps.h"

namespace onnxkit::surgery {

/// Moves everything from `second` to the end of `first`, where each joint becomes one value. The
/// outputs of `first` must be those that stay, and no name in either graph may hide another.
void merge_graphs(Graph& first, Graph& second, const std::vector<Joint>& joints);

}  // namespace onnxkit::surgery
