#pragma once

#include "onnxkit/passes/precision.h"
#include "passes/precision/plan.h"

namespace onnxkit::precision {

/// Carries out the plan, and adds what it did to `result`. The survey and the plan are then spent.
void retype(Model& model, const Survey& survey, const Plan& plan, FitCache& fits,
            PrecisionResult& result);

}  // namespace onnxkit::precision
