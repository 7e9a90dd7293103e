#pragma once

#include <vector>

#include "onnxkit/analysis/problem.h"
#include "report/reports.h"

namespace onnxkit::report {

Json problem_json(const Problem& problem);

struct CheckReport {
  LoadedFile input;
  std::vector<Problem> problems;
};

std::vector<Table> to_tables(const CheckReport& report);
Json to_json(const CheckReport& report);

}  // namespace onnxkit::report
