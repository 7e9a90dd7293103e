#pragma once

#include "onnxkit/fixed/scheme.h"

namespace onnxkit::fixed {

/// Adds the metadata that read_description() reads.
void write_description(Model& model, const Description& description);

}  // namespace onnxkit::fixed
