#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "onnxkit/ir/model.h"
#include "onnxkit/passes/shapes.h"
#include "onnxkit/tensor/array.h"

// Inputs to try a model on. Neither needs ONNX Runtime.

namespace onnxkit::runtime {

struct InputOptions {
  uint64_t seed = 0;
  /// Sizes to use. The rest are chosen to meet the model's conditions.
  SizePins sizes = {};
  /// Each number gives other sizes for those that are open.
  size_t variant = 0;
  /// Whether the rows of a mask end in zeros, as for a padded batch, instead of being all ones.
  bool pad_masks = false;
};

/// A value for each input that has no default and is not in `given`, which is returned with them.
/// Indices lie within the table that they select from, and masks are ones. The same arguments give
/// the same values on every machine. Throws ArgumentError for an input that cannot be made up
/// and for sizes that contradict the model, and LimitError past limits::kMaxGeneratedBytes.
Feeds generate_inputs(const Model& model, const InputOptions& options = {}, Feeds given = {});

/// A file of inputs. One that holds a value without a name is for the input `name`, or else for the
/// first that is still without one.
struct InputFile {
  std::filesystem::path path;
  std::optional<std::string> name = std::nullopt;
};

/// Reads them as the model's types ask. Throws ArgumentError for a name that is no input, and what
/// load_arrays() throws.
Feeds load_inputs(const Model& model, const std::vector<InputFile>& files);

}  // namespace onnxkit::runtime
