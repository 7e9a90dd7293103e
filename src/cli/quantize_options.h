#pragma once

#include "cli/arguments.h"
#include "onnxkit/fixed/quantize.h"

namespace onnxkit::cli {

/// The arguments that say how a model is quantized.
class QuantizeArguments {
 public:
  void declare(Arguments& arguments);

  /// Throws UsageError for options that do not go together, and ArgumentError for a bad scale.
  void check() const;
  /// Empty if none was given.
  const std::filesystem::path& calibration_path() const noexcept { return calibration_path_; }

  /// With the calibration data for that model.
  fixed::QuantizeOptions load(const Model& model) const;

 private:
  void declare_scheme(Arguments& arguments);
  void declare_proof(Arguments& arguments);
  void add_input_range(const std::string& text);

  fixed::QuantizeOptions options_;
  std::filesystem::path calibration_path_;
  bool has_headroom_ = false;
};

}  // namespace onnxkit::cli
