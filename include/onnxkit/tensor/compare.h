#pragma once

#include <cstdint>

#include "onnxkit/tensor/tensor.h"

// Comparing tensors by content, whatever their storage. Names and annotations do not count. Bits
// are compared, so 0.0 differs from -0.0 and a NaN equals itself. A sparse tensor equals only
// another sparse one with the same values and indices. Files are streamed, never loaded.

namespace onnxkit {

bool same_content(const Tensor& a, const Tensor& b);

/// A hash of the type, the dimensions and all the content.
uint64_t content_hash(const Tensor& tensor);

/// A hash of the type, the dimensions and a few small pieces of the content: enough to tell most
/// unequal tensors apart, at a cost that does not grow with their size.
uint64_t sample_hash(const Tensor& tensor);

}  // namespace onnxkit
