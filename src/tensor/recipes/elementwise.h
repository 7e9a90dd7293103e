#pragma once

#include "tensor/recipes/recipe.h"
#include "tensor/recipes/vector_code.h"

// For the types of has_vector_code(), on a little-endian host.

namespace onnxkit {

/// The operands have one size: broadcast them with a View. `b` is null for kNeg.
StoragePtr combined(FloatOp op, DataType dtype, const StoragePtr& a, const StoragePtr& b);

StoragePtr converted(const StoragePtr& source, DataType from, DataType to);

}  // namespace onnxkit
