#pragma once

#include <cstddef>
#include <vector>

#include "onnxkit/tensor/tensor.h"

namespace onnxkit {

/// Whether equal content means that one tensor can stand for another. A newer ONNX may have types
/// and fields that say otherwise.
bool is_comparable(const Tensor& tensor) noexcept;

/// For each tensor, the index of the first one with the same_content().
///
/// A tensor is not read unless another has its type and dimensions, and is only sampled unless
/// another has its sample. Those that are left are read about once, in small pieces. Only memory,
/// files and recipes are read from other threads, since another storage may call into a host
/// language.
std::vector<size_t> find_duplicates(Span<const Tensor*> tensors, size_t threads);

}  // namespace onnxkit
