#pragma once

#include "onnxkit/ir/model.h"
#include "runtime/ort.h"

namespace onnxkit::runtime {

/// Hands a model of any size to ONNX Runtime, and writes no file. It adds to `options`.
///
/// A large initializer that is an aligned range of a file is mapped from there by the runtime. Any
/// other is lent to the runtime, which copies it.
Owned<OrtSession> create_ort_session(const Model& model, OrtSessionOptions& options);

/// The model without the bytes of its large tensors, which cite a data file that does not exist.
Buffer encode_structure(const Model& model);

}  // namespace onnxkit::runtime
