#pragma once

#include <string_view>

#include "onnxkit/fixed/quantize.h"
#include "support/hash_map.h"

namespace onnxkit::fixed {

/// The value of the prepared model that a real value of the lowered one stands for.
struct Counterpart {
  std::string_view name;
  /// What the lowered value has to be divided by.
  double scale = 1;
  /// Whether a huge number in it is a mask, which the lowered value holds in another form.
  bool may_be_masked = false;
};

using Counterparts = HashMap<std::string_view, Counterpart>;

/// For the real outputs of the layers and of the model, by their names in the lowered model. Both
/// arguments must outlive the result.
Counterparts find_counterparts(const Model& prepared, const QuantizeResult& lowered);

}  // namespace onnxkit::fixed
