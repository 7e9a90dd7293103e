#pragma once

#include "onnxkit/support/annotated.h"
#include "onnxkit/tensor/tensor.h"

namespace onnxkit {

/// Tells a writer which tensors to write as references to a data file.
class TensorPlacement {
 public:
  TensorPlacement() = default;
  TensorPlacement(const TensorPlacement&) = delete;
  TensorPlacement& operator=(const TensorPlacement&) = delete;
  virtual ~TensorPlacement() = default;

  /// The tensor's `external_data`, or null to write it inline. By default a tensor stays where it
  /// is. For a sparse tensor, ask about its values and its indices.
  virtual const Metadata* external_entries(const Tensor& tensor) const {
    return tensor.external() ? &tensor.external()->entries : nullptr;
  }
};

}  // namespace onnxkit
