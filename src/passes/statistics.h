#pragma once

#include <vector>

#include "onnxkit/passes/pass_manager.h"

namespace onnxkit {

/// Adds `more` to the entry of its name, which is appended if there is none.
void add_statistics(std::vector<PassStatistics>& totals, const PassStatistics& more);

}  // namespace onnxkit
