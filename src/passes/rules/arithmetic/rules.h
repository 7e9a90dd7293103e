#pragma once

#include "onnxkit/passes/rewriter.h"

namespace onnxkit::arithmetic {

bool remove_noop_cast(const Node& node, Rewriter& rewriter);
bool resolve_cast_like(const Node& node, Rewriter& rewriter);
bool merge_casts(const Node& node, Rewriter& rewriter);

bool remove_neutral_operand(const Node& node, Rewriter& rewriter);
bool remove_repeated_operator(const Node& node, Rewriter& rewriter);
bool absorb_negation(const Node& node, Rewriter& rewriter);
bool absorb_reciprocal(const Node& node, Rewriter& rewriter);

bool settle_where(const Node& node, Rewriter& rewriter);
bool settle_logic(const Node& node, Rewriter& rewriter);
bool absorb_not(const Node& node, Rewriter& rewriter);

bool remove_dropout(const Node& node, Rewriter& rewriter);
bool remove_zero_bias(const Node& node, Rewriter& rewriter);
bool remove_zero_state(const Node& node, Rewriter& rewriter);

bool remove_noop_clip(const Node& node, Rewriter& rewriter);
bool merge_clips(const Node& node, Rewriter& rewriter);

bool merge_factors(const Node& node, Rewriter& rewriter);
bool merge_terms(const Node& node, Rewriter& rewriter);

bool fold_scalar_scale(const Node& node, Rewriter& rewriter);
bool fold_channel_scale(const Node& node, Rewriter& rewriter);
bool fold_operand_scale(const Node& node, Rewriter& rewriter);
bool fold_input_scale(const Node& node, Rewriter& rewriter);
bool fold_normalization_weight(const Node& node, Rewriter& rewriter);

}  // namespace onnxkit::arithmetic
