#pragma once

#include "cli/arguments.h"
#include "cli/model_files.h"
#include "onnxkit/passes/shapes.h"

namespace onnxkit::cli {

/// From "batch=1". Throws UsageError.
void add_dim_size(std::map<std::string, int64_t>& sizes, const std::string& text);

/// --input-shape and --dim.
void declare_pins(Arguments& arguments, SizePins& pins);

/// Loads the model and pins its sizes.
Model& load_pinned(ModelInput& input, const SizePins& pins);

}  // namespace onnxkit::cli
