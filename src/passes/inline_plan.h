#pragma once

#include <string_view>
#include <vector>

#include "analysis/call_graph.h"
#include "onnxkit/passes/common.h"

namespace onnxkit {

/// What inlining will do, worked out before any change. Functions are cited by their position.
struct InlinePlan {
  struct Callee {
    bool is_inlinable = false;
    /// The imports that its nodes need.
    std::vector<OpsetImport> imports;
  };

  std::vector<Callee> callees;
  /// The functions that stay, and whose own calls are inlined.
  std::vector<size_t> hosts;
};

/// Throws LimitError if the model would grow too much. No function may be recursive.
InlinePlan plan_inlining(const Model& model, const FunctionIndex& index,
                         const InlineFunctionsOptions& options);

}  // namespace onnxkit
