#pragma once

#include <optional>
#include <vector>

#include "onnxkit/tensor/tensor.h"

namespace onnxkit::diffing {

/// How far apart the elements of two tensors are.
struct Distance {
  /// False if the shapes differ or the types have nothing in common.
  bool is_measured = false;
  /// A NaN equals any other, and 0.0 does not equal -0.0.
  uint64_t unequal = 0;
  uint64_t beyond_tolerance = 0;
  /// Of the unequal elements, the first that is furthest apart.
  double largest = 0;
  uint64_t largest_at = 0;
};

struct TensorPair {
  const Tensor* a;
  const Tensor* b;
};

/// Streams each pair. Only files, memory and recipes are read from other threads.
std::vector<Distance> measure(const std::vector<TensorPair>& pairs, std::optional<double> tolerance,
                              size_t threads);

}  // namespace onnxkit::diffing
