#pragma once

#include <string_view>

#include "passes/precision/survey.h"

namespace onnxkit::precision {

using Reasons = HashMap<const Node*, std::string_view>;

struct Hazards {
  /// The nodes that need the range or the precision of float32, each with why.
  Reasons nodes;
  /// The model's outputs that may be out of range.
  std::vector<const Value*> outputs;
};

Hazards find_hazards(const Survey& survey, FitCache& fits);

}  // namespace onnxkit::precision
