#pragma once

#include <string_view>

#include "onnxkit/tensor/array.h"
#include "report/json.h"
#include "report/table.h"

// What an input or an output of a run holds, in short.

namespace onnxkit::report {

/// The elements if they are few, and else their range and mean.
Cell summary_cell(const Datum& datum);
Json datum_json(std::string_view name, const Datum& datum, bool is_generated);

}  // namespace onnxkit::report
