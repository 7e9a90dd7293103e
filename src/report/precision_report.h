#pragma once

#include <vector>

#include "onnxkit/passes/precision.h"
#include "report/reports.h"

namespace onnxkit::report {

struct PrecisionReport {
  ConvertReport files;
  DataType dtype = DataType::kUndefined;
  PrecisionResult result;
};

std::vector<Table> to_tables(const PrecisionReport& report);
Json to_json(const PrecisionReport& report);

}  // namespace onnxkit::report
