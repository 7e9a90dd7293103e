#pragma once

#include "tensor/recipes/recipe.h"

namespace onnxkit {

/// Cuts each part into `rows` equal pieces, and joins the first pieces, then the second, and so on.
/// There is at least one row.
StoragePtr concatenated(Span<StoragePtr> parts, uint64_t rows);

}  // namespace onnxkit
