#pragma once

#include <cstddef>
#include <vector>

#include "onnxkit/analysis/structure.h"
#include "onnxkit/ir/model.h"

namespace onnxkit {

struct CheckOptions {
  /// Infers types and shapes, to check the nodes and the declarations against them.
  bool types_and_shapes = true;
  /// Opens each data file, to see that it is allowed and long enough.
  bool external_data = true;
};

/// Every problem of a model: its structure, its nodes against their schemas, its types, its shapes
/// and its data files. It reads no weights.
std::vector<Problem> check(const Model& model, const CheckOptions& options = {});

/// A model is valid if this is 0.
size_t count_errors(const std::vector<Problem>& problems) noexcept;

}  // namespace onnxkit
