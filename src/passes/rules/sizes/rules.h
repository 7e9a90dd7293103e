#pragma once

#include "onnxkit/passes/rewriter.h"

namespace onnxkit {

bool fix_reshape_target(const Node& node, Rewriter& rewriter);
bool fix_expand_target(const Node& node, Rewriter& rewriter);
bool fix_slice_bounds(const Node& node, Rewriter& rewriter);

bool take_shape_earlier(const Node& node, Rewriter& rewriter);
bool select_sizes(const Node& node, Rewriter& rewriter);
bool patch_sizes(const Node& node, Rewriter& rewriter);

}  // namespace onnxkit
