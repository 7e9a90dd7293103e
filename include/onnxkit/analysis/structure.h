#pragma once

#include <vector>

#include "onnxkit/analysis/problem.h"
#include "onnxkit/ir/model.h"

namespace onnxkit {

/// Every fault that would keep a saved copy of the model from being read back as the same valid
/// graph. It needs no operator schemas and reads no weights.
std::vector<Problem> check_structure(const Model& model);

}  // namespace onnxkit
