#pragma once

#include "onnxkit/passes/rewriter.h"

namespace onnxkit {

bool fold_constants(const Node& node, Rewriter& rewriter);
bool fold_known_values(const Node& node, Rewriter& rewriter);

bool remove_identity(const Node& node, Rewriter& rewriter);
bool merge_equal_nodes(const Node& node, Rewriter& rewriter);
bool share_sizes(const Node& node, Rewriter& rewriter);

}  // namespace onnxkit
