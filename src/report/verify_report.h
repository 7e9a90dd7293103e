#pragma once

#include <optional>
#include <vector>

#include "onnxkit/runtime/verify.h"
#include "report/reports.h"

namespace onnxkit::report {

/// One sentence.
Cell verdict_of(const runtime::VerifyResult& result);
std::vector<Table> to_tables(const runtime::VerifyResult& result);
Json to_json(const runtime::VerifyResult& result);

struct VerifyReport {
  LoadedFile first;
  LoadedFile second;
  runtime::VerifyResult result;
};

std::vector<Table> to_tables(const VerifyReport& report);
Json to_json(const VerifyReport& report);

/// An optimization whose result differs, and was not written.
struct WrongOptimizationReport {
  LoadedFile input;
  const runtime::VerifiedOptimization& result;
};

std::vector<Table> to_tables(const WrongOptimizationReport& report);
Json to_json(const WrongOptimizationReport& report);

}  // namespace onnxkit::report
