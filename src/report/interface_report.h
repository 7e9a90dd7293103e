#pragma once

#include "onnxkit/ir/model.h"
#include "report/json.h"
#include "report/table.h"

// A model's inputs and outputs, as `info` shows them.

namespace onnxkit::report {

Table input_table(const Model& model);
Table output_table(const Model& model);
Json interface_json(const Model& model);

}  // namespace onnxkit::report
