#pragma once

#include "cli/arguments.h"
#include "cli/model_files.h"
#include "onnxkit/passes/shapes.h"

namespace onnxkit::cli {

/// --input-shape and --dim.
void declare_pins(Arguments& arguments, SizePins& pins);

/// Loads the model and pins its sizes.
Model& load_pinned(ModelInput& input, const SizePins& pins);

}  // namespace onnxkit::cli
