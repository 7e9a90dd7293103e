#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "onnxkit/analysis/shapes.h"
#include "onnxkit/ir/model.h"
#include "onnxkit/passes/pass.h"

namespace onnxkit {

/// Numbers for sizes that a model leaves open.
struct SizePins {
  /// By the name of an input. A negative size leaves that dimension as it is.
  std::map<std::string, std::vector<int64_t>> input_shapes;
  /// By the name of a dimension.
  std::map<std::string, int64_t> dims;

  bool empty() const noexcept { return input_shapes.empty() && dims.empty(); }
};

/// Writes the sizes into the model's declarations. Pinning a named dimension of one input pins that
/// name everywhere. Returns how many declarations changed.
///
/// Throws ArgumentError, and changes nothing, for a name that no input has, and for a size that
/// contradicts the model or another pin.
size_t pin_sizes(Model& model, const SizePins& pins);

/// Declares each value of the main graph and its subgraphs as `analysis` has it. The model's inputs
/// stay as they are, and its outputs keep the names of their dimensions. Returns how many
/// declarations changed.
size_t store_shapes(Model& model, const ShapeAnalysis& analysis);

/// Infers types and shapes, and stores them.
class InferShapesPass final : public Pass {
 public:
  std::string name() const override { return "infer-shapes"; }

 protected:
  size_t apply(Model& model) override;
};

}  // namespace onnxkit
