#pragma once

#include "tensor/recipes/recipe.h"

namespace onnxkit {

/// What all the copies that keep() makes may hold in memory together.
inline constexpr uint64_t kKeptMemoryBytes = 48 << 20;

/// A copy of the bytes, for results that no recipe can compute piece by piece. It is in memory
/// while kKeptMemoryBytes lasts, and otherwise in a file without a name, in TMPDIR or /var/tmp.
/// Nothing else tells the two apart. Throws IoError.
StoragePtr keep(const Storage& storage, bool from_data_file);

}  // namespace onnxkit
