#pragma once

#include <optional>
#include <vector>

#include "onnxkit/ops/shape_context.h"

namespace onnxkit {

/// The sizes that the parts of a concatenation share, with an unknown one at `axis` if that is
/// given. The parts have one rank.
Dims concatenated_sizes(ShapeContext& context, const std::vector<Dims>& parts,
                        std::optional<size_t> axis);

}  // namespace onnxkit
