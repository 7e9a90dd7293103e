#pragma once

#include <string>

#include "analysis/inference/engine.h"

// For telling what follows from the sizes of a session's inputs.

namespace onnxkit::runtime {

/// The rest of an inference after start(). False if it passed a limit, or needed the content of a
/// tensor that a session's structure does not have.
bool infer_main_graph(InferenceEngine& engine, const Graph& graph);

/// Whether it is known, and has no other names.
bool follows_from(const Expr& size, const HashSet<std::string>& names);

}  // namespace onnxkit::runtime
