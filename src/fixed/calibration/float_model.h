#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "onnxkit/runtime/session.h"

namespace onnxkit::fixed {

/// A prepared model in ONNX Runtime, which gives its inner floats as well as its outputs.
class FloatModel {
 public:
  /// Throws runtime::RuntimeError.
  explicit FloatModel(const Model& prepared);

  /// By name. Throws runtime::RuntimeError.
  Feeds run(const Feeds& inputs, bool with_inner_values) const;

 private:
  runtime::Session session_;
  std::vector<std::string> all_names_;
  std::vector<std::string> output_names_;
};

}  // namespace onnxkit::fixed
