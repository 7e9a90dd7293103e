#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "onnxkit/fixed/quantize.h"

namespace onnxkit::fixed {

/// A copy that is ready to be lowered: valid, sorted, without functions, with its constants folded
/// and a unique name on each node. Nodes and values keep their names where those are unique, and
/// nothing is fused. Throws QuantizeError for a model that is invalid or quantized already.
Ref<Model> prepare(const Model& model, const QuantizeOptions& options);

/// All that one lowering depends on, besides the model.
struct LoweringOptions {
  Scheme scheme;
  std::vector<std::string> no_rescale;
  bool float_io = false;
  bool inline_layers = false;
  std::map<std::string, Interval> input_ranges;
  std::map<std::string, int64_t> max_sizes;
  /// The real magnitude that a value, named as in the prepared model, may be clamped to.
  std::function<std::optional<double>(std::string_view value)> cap_of;
  std::vector<Handler> handlers;
  std::function<void()> checkpoint;
};

/// Translates a prepared model. Each verdict is kProven or kUnknown, and nothing is observed.
///
/// A node's layer has its name. Its outputs have their names too, except a real output of the model
/// that has to be rescaled or converted first. Throws QuantizeError.
QuantizeResult lower(const Model& prepared, const LoweringOptions& options);

}  // namespace onnxkit::fixed
