#pragma once

#include <filesystem>
#include <vector>

#include "onnxkit/ir/model.h"

namespace onnxkit {

/// The data files in its folder that `model` was loaded with, other than `used`. There are none
/// unless it was loaded from `path`.
std::vector<std::filesystem::path> unused_data_files(
    const Model& model, const std::filesystem::path& path,
    const std::vector<std::filesystem::path>& used);

/// An index of unused safetensors shards would lead other tools to the old weights. This removes
/// it, unless it is `kept`, which was just written, or the shards are a checkpoint's.
void remove_index_of(const std::vector<std::filesystem::path>& unused,
                     const std::filesystem::path& kept);

}  // namespace onnxkit
