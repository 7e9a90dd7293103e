#pragma once

#include "onnxkit/format/arrays.h"
#include "support/input_file.h"

namespace onnxkit::arrays {

std::vector<NamedDatum> read_npz(const InputFile& file);
void write_npz(const std::vector<NamedDatum>& values, Sink& sink);

}  // namespace onnxkit::arrays
