#pragma once

#include "cli/arguments.h"
#include "onnxkit/runtime/session.h"

namespace onnxkit::cli {

/// --provider, --threads and --ort-optimization. The help gives what `options` holds as the
/// default.
void declare_session_options(Arguments& arguments, runtime::SessionOptions& options);

/// Its errors name the model's file.
runtime::Session open_session(const Model& model, const std::filesystem::path& path,
                              const runtime::SessionOptions& options);

}  // namespace onnxkit::cli
