#pragma once

#include <vector>

#include "onnxkit/analysis/diff.h"
#include "report/reports.h"

namespace onnxkit::report {

struct DiffReport {
  LoadedFile a;
  LoadedFile b;
  ModelDiff result;
  /// Whether the tables list every difference, as the JSON always does.
  bool shows_all = false;
};

std::vector<Table> to_tables(const DiffReport& report);
Json to_json(const DiffReport& report);

}  // namespace onnxkit::report
