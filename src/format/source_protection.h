#pragma once

#include <filesystem>
#include <vector>

#include "onnxkit/ir/model.h"

// What a save to `path` has to know about the files that the model was loaded from.

namespace onnxkit {

/// Whether a model at `path` would find the data of each external tensor by the same reference. One
/// whose data cannot be opened is no worse off there. Throws IoError if `path` is such a data file.
bool references_hold(const Model& model, const std::filesystem::path& path);

/// Throws IoError if writing these files would break a model that this one came from, and that the
/// save does not replace.
void protect_sources(const Model& model, const std::filesystem::path& path,
                     const std::vector<std::filesystem::path>& data_paths);

}  // namespace onnxkit
