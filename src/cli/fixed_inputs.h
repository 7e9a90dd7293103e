#pragma once

#include <optional>

#include "onnxkit/fixed/scheme.h"
#include "onnxkit/runtime/inputs.h"

// What the verbs that take any model do for a quantized one.

namespace onnxkit::cli {

/// Metadata that cannot be read gives a warning and nothing, since the model is still plain ONNX.
std::optional<fixed::Description> try_to_describe(const Model& model);

/// As runtime::generate_inputs(), but real inputs may be given as floats, and are made up as
/// floats. Both are converted.
Feeds complete_fixed_inputs(const Model& model, const fixed::Description& description,
                            const runtime::InputOptions& options, const Feeds& given);

}  // namespace onnxkit::cli
