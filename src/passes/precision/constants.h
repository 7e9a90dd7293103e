#pragma once

#include <cstdint>
#include <utility>

#include "onnxkit/ir/node.h"
#include "support/hash_map.h"

namespace onnxkit::precision {

/// Whether values of `dtype` are candidates for conversion to `target`.
inline bool is_source(DataType dtype, DataType target) noexcept {
  return dtype != target &&
         (dtype == DataType::kFloat || dtype == DataType::kFloat16 || dtype == DataType::kBfloat16);
}

/// How the elements of a tensor fare in the target type.
struct Fit {
  uint64_t overflow = 0;
  uint64_t underflow = 0;
  /// Whether it is not all zero, and even its largest element would be subnormal: an epsilon.
  bool is_tiny = false;

  bool is_extreme() const noexcept { return overflow > 0 || is_tiny; }
};

/// Reads each tensor once, in pieces.
class FitCache {
 public:
  explicit FitCache(DataType target) : target_(target) {}
  Fit of(Tensor& tensor);

 private:
  DataType target_;
  HashMap<const Tensor*, std::pair<Ref<Tensor>, Fit>> fits_;
};

/// A recipe with the same name and annotations. A sparse tensor stays sparse.
Ref<Tensor> converted_tensor(const Tensor& tensor, DataType to);

/// What a ConstantOfShape node fills with.
Ref<Tensor> fill_of(const Node& node);

}  // namespace onnxkit::precision
