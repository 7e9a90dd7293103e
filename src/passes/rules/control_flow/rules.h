#pragma once

#include "onnxkit/passes/rewriter.h"

namespace onnxkit {

bool inline_if(const Node& node, Rewriter& rewriter);
bool hoist_if_outputs(const Node& node, Rewriter& rewriter);
bool trim_if(const Node& node, Rewriter& rewriter);
bool trim_loop(const Node& node, Rewriter& rewriter);

bool unroll_loop(const Node& node, Rewriter& rewriter);
bool unroll_scan(const Node& node, Rewriter& rewriter);
bool unroll_sequence_map(const Node& node, Rewriter& rewriter);

bool merge_sequence_edits(const Node& node, Rewriter& rewriter);
bool read_sequence_item(const Node& node, Rewriter& rewriter);
bool concat_sequence_items(const Node& node, Rewriter& rewriter);
bool split_to_tensors(const Node& node, Rewriter& rewriter);
bool unwrap_optional(const Node& node, Rewriter& rewriter);

}  // namespace onnxkit
