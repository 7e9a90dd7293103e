#pragma once

#include "onnxkit/fixed/handler.h"

// docs/fixed/linear.md has the formula of each.

namespace onnxkit::fixed::linear {

void lower_average_pool(Layer& layer);
void lower_batch_normalization(Layer& layer);
void lower_conv(Layer& layer);
void lower_conv_transpose(Layer& layer);
void lower_einsum(Layer& layer);
void lower_gemm(Layer& layer);
void lower_global_average_pool(Layer& layer);
void lower_global_max_pool(Layer& layer);
void lower_matmul(Layer& layer);
void lower_max_pool(Layer& layer);

}  // namespace onnxkit::fixed::linear
