#pragma once

#include <vector>

#include "onnxkit/passes/extract.h"

namespace onnxkit::surgery {

/// What extract() keeps of a main graph. It points into that graph.
struct Cut {
  std::vector<Value*> inputs;
  std::vector<Value*> outputs;
  /// These three are in the graph's order.
  std::vector<Value*> initializers;
  std::vector<Node*> nodes;
  std::vector<QuantizationAnnotation> annotations;
};

/// Throws ArgumentError for an unknown name, and if the inputs do not determine the outputs.
Cut find_cut(const Model& model, const ExtractOptions& options);

}  // namespace onnxkit::surgery
