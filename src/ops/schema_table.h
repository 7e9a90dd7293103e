#pragma once

#include <cstdint>
#include <vector>

#include "onnxkit/ops/schema.h"

namespace onnxkit {

/// Every operator that ONNX defines.
std::vector<OpId> builtin_operators();

/// Each version of one of those, oldest first, made anew; empty for any other operator.
std::vector<Schema> make_builtin_schemas(OpId op);

/// The IR version of the ONNX that the schemas come from.
int64_t newest_ir_version() noexcept;

}  // namespace onnxkit
