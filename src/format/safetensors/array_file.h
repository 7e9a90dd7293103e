#pragma once

#include "onnxkit/format/arrays.h"
#include "support/input_file.h"

namespace onnxkit::safetensors {

std::vector<NamedDatum> read_arrays(const InputFile& file);
void write_arrays(const std::vector<NamedDatum>& values, Sink& sink);

}  // namespace onnxkit::safetensors
