#pragma once

#include <map>
#include <optional>
#include <string>

#include "fixed/calibration/float_model.h"
#include "onnxkit/fixed/quantize.h"

namespace onnxkit::fixed {

/// The largest real magnitude of each value, by its name in the prepared model.
using Magnitudes = std::map<std::string, double, std::less<>>;

/// Runs the lowerings of one model on the calibration data, one set of inputs at a time. Each
/// method throws QuantizeError if the lowering overflows or does not run.
class Observer {
 public:
  /// The arguments must outlive it. Throws QuantizeError if `max_error` needs a float model that
  /// ONNX Runtime does not give.
  Observer(const Model& prepared, const QuantizeOptions& options);

  Magnitudes magnitudes(const QuantizeResult& lowered) const;

  /// The largest error of a real output. It stops at the first run that takes it past `limit`.
  double output_error(const QuantizeResult& lowered, double limit) const;

  /// Fills in the errors, the observed bits and the verdicts, and adds warnings.
  void record(QuantizeResult& lowered) const;

 private:
  const Model& prepared_;
  const QuantizeOptions& options_;
  std::optional<FloatModel> float_model_;
  std::string why_no_float_model_;
};

}  // namespace onnxkit::fixed
