#pragma once

#include <string_view>

#include "passes/precision/survey.h"

namespace onnxkit::precision {

using Reasons = HashMap<const Node*, std::string_view>;

/// The nodes that need the range or the precision of float32, each with why.
Reasons find_hazards(const Survey& survey, FitCache& fits);

}  // namespace onnxkit::precision
