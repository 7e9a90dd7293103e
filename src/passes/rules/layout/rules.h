#pragma once

#include "onnxkit/passes/rewriter.h"

namespace onnxkit {

bool remove_noop(const Node& node, Rewriter& rewriter);
bool merge_reshapes(const Node& node, Rewriter& rewriter);

bool merge_transposes(const Node& node, Rewriter& rewriter);
bool cancel_transposes_across_split(const Node& node, Rewriter& rewriter);
bool skip_transpose(const Node& node, Rewriter& rewriter);
bool shorten_shuffle(const Node& node, Rewriter& rewriter);

bool cancel_transposes(const Node& node, Rewriter& rewriter);
bool share_transpose(const Node& node, Rewriter& rewriter);
bool cancel_reshapes(const Node& node, Rewriter& rewriter);

bool merge_slices(const Node& node, Rewriter& rewriter);
bool reshape_selection(const Node& node, Rewriter& rewriter);
bool split_siblings(const Node& node, Rewriter& rewriter);

bool remove_empty_parts(const Node& node, Rewriter& rewriter);
bool flatten_concats(const Node& node, Rewriter& rewriter);
bool join_constant_parts(const Node& node, Rewriter& rewriter);
bool rejoin_parts(const Node& node, Rewriter& rewriter);
bool gather_parts(const Node& node, Rewriter& rewriter);
bool take_parts(const Node& node, Rewriter& rewriter);

bool merge_pads(const Node& node, Rewriter& rewriter);
bool merge_expands(const Node& node, Rewriter& rewriter);
bool broadcast_implicitly(const Node& node, Rewriter& rewriter);
bool delay_expand(const Node& node, Rewriter& rewriter);

bool remove_ordered_gather(const Node& node, Rewriter& rewriter);
bool settle_range_test(const Node& node, Rewriter& rewriter);
bool reshape_reduction(const Node& node, Rewriter& rewriter);

}  // namespace onnxkit
