#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "onnxkit/tensor/array.h"

// Files of inputs and outputs, by extension: NumPy's .npy and .npz, ONNX's .pb, and .safetensors.

namespace onnxkit {

struct NamedDatum {
  std::string name;
  Datum datum;
};

/// In the file's order. A .npy file gives one without a name, and a .pb file one with the name that
/// it states. Throws IoError, FormatError or LimitError. Nothing is ever unpickled.
std::vector<NamedDatum> load_arrays(const std::filesystem::path& path);

/// Replaces the file atomically. A .npy or .pb file takes exactly one. Throws FormatError for what
/// the format cannot hold. `checkpoint` is called every few MiB, and may throw to stop the save.
void save_arrays(const std::vector<NamedDatum>& arrays, const std::filesystem::path& path,
                 const std::function<void()>& checkpoint = {});

/// Throws FormatError unless a file of this name can hold that many, to tell before any long work.
void check_arrays_path(const std::filesystem::path& path, size_t count);

}  // namespace onnxkit
