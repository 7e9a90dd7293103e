#pragma once

#include <string_view>

#include "format/tensor_placement.h"
#include "format/text/writer.h"
#include "onnxkit/tensor/tensor.h"

namespace onnxkit::text {

/// Writes `float[2] name = {1, 2}`, streaming the elements. `name` may be empty. `owner` is the
/// name of the initializer or the attribute, for errors.
void print_tensor(const Tensor& tensor, std::string_view name, std::string_view owner,
                  const TensorPlacement& placement, Writer& out);

}  // namespace onnxkit::text
