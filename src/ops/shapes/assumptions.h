#pragma once

#include <functional>

#include "onnxkit/ops/shape_context.h"
#include "ops/size_knowledge.h"

// For what ONNX asks of a node's inputs, but ONNX Runtime does not always enforce.

namespace onnxkit {

/// Lists the conditions that were recorded after `start` as assumed.
void list_as_assumed(ShapeContext& context, const detail::SizeKnowledge::Mark& start);

/// Calls `require` if assumptions are allowed, and lists what it requires as assumed.
bool assume(ShapeContext& context, const std::function<void()>& require);

/// For an operator whose inputs ONNX Runtime hardly checks.
template <void (*Rule)(ShapeContext&)>
void only_assumed(ShapeContext& context) {
  assume(context, [&] { Rule(context); });
}

}  // namespace onnxkit
