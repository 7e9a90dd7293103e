#pragma once

#include "onnxkit/passes/rewriter.h"

namespace onnxkit::fusion {

bool fuse_batch_normalization(const Node& node, Rewriter& rewriter);
bool fuse_channel_arithmetic(const Node& node, Rewriter& rewriter);

bool fuse_pad_into_conv(const Node& node, Rewriter& rewriter);
bool fuse_pad_into_pool(const Node& node, Rewriter& rewriter);

bool fuse_gemm(const Node& node, Rewriter& rewriter);
bool fuse_gemm_transposes(const Node& node, Rewriter& rewriter);
bool fuse_transposed_product(const Node& node, Rewriter& rewriter);
bool unflatten_gemm(const Node& node, Rewriter& rewriter);

bool fuse_layer_normalization(const Node& node, Rewriter& rewriter);
bool fuse_rms_normalization(const Node& node, Rewriter& rewriter);
bool fuse_normalization_affine(const Node& node, Rewriter& rewriter);
bool fuse_normalization_casts(const Node& node, Rewriter& rewriter);

bool fuse_gelu(const Node& node, Rewriter& rewriter);

bool fuse_hard_sigmoid(const Node& node, Rewriter& rewriter);
bool fuse_hard_swish(const Node& node, Rewriter& rewriter);
bool fuse_swish(const Node& node, Rewriter& rewriter);
bool fuse_mish(const Node& node, Rewriter& rewriter);

bool fuse_softmax(const Node& node, Rewriter& rewriter);
bool fuse_reduction(const Node& node, Rewriter& rewriter);

}  // namespace onnxkit::fusion
