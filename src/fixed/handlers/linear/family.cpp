#include "fixed/handlers/families.h"
#include "fixed/handlers/linear/lowerings.h"

namespace onnxkit::fixed {

void add_linear_handlers(std::vector<Handler>& handlers) {
  using namespace linear;
  constexpr bool kIntegersToo = true;
  handlers.insert(handlers.end(),
                  {
                      {"AveragePool", ScalePlan::kCommon, lower_average_pool},
                      {"BatchNormalization", ScalePlan::kUnit, lower_batch_normalization},
                      {"Conv", ScalePlan::kUnit, lower_conv},
                      {"ConvTranspose", ScalePlan::kUnit, lower_conv_transpose},
                      {"Einsum", ScalePlan::kUnit, lower_einsum, kIntegersToo},
                      {"Gemm", ScalePlan::kUnit, lower_gemm},
                      {"GlobalAveragePool", ScalePlan::kCommon, lower_global_average_pool},
                      {"GlobalMaxPool", ScalePlan::kCommon, lower_global_max_pool},
                      {"MatMul", ScalePlan::kUnit, lower_matmul, kIntegersToo},
                      {"MaxPool", ScalePlan::kCommon, lower_max_pool, kIntegersToo},
                  });
}

}  // namespace onnxkit::fixed
