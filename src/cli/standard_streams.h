#pragma once

#include <filesystem>

#include "onnxkit/format/options.h"
#include "onnxkit/ir/model.h"
#include "report/reports.h"

// Models on standard input and output, which the path "-" stands for.

namespace onnxkit::cli {

inline bool is_standard_stream(const std::filesystem::path& path) { return path.native() == "-"; }

/// Loads the model on standard input, and puts its size into `file`. A pipe is first copied to a
/// temporary file without a name, so that the weights need no memory.
Ref<Model> load_standard_input(LoadOptions options, report::LoadedFile& file);

SaveResult save_to_standard_output(const Model& model, const SaveOptions& options);

}  // namespace onnxkit::cli
