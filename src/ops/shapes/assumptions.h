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

/// The sizes that the parts of a concatenation share, with an unknown one at `axis` if that is
/// given. The parts have one rank.
Dims concatenated_sizes(ShapeContext& context, const std::vector<Dims>& parts,
                        std::optional<size_t> axis);

}  // namespace onnxkit
