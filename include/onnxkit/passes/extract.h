#pragma once

#include <optional>
#include <string>
#include <vector>

#include "onnxkit/ir/model.h"

namespace onnxkit {

struct ExtractOptions {
  /// Values of the main graph, which become the inputs in this order. If unset, those of the
  /// model's own inputs that are needed. An input with a default need not be listed.
  std::optional<std::vector<std::string>> inputs;
  /// If unset, the model's own.
  std::optional<std::vector<std::string>> outputs;
  /// Accepts an input or output of unknown rank, which ONNX Runtime runs but checkers refuse.
  bool allow_unknown_rank = false;
};

/// The part of a model that computes the outputs from the inputs, with only the weights, functions
/// and opsets that it needs. It shares its tensors with `model`, and none but small ones are read.
///
/// Throws ArgumentError for an unknown name, for a cut that is not closed, and for a new input or
/// output whose type cannot be inferred.
Ref<Model> extract(const Model& model, const ExtractOptions& options);

}  // namespace onnxkit
