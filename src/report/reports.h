#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "onnxkit/analysis/costs.h"
#include "onnxkit/analysis/statistics.h"
#include "onnxkit/fixed/scheme.h"
#include "onnxkit/format/options.h"
#include "onnxkit/ir/model.h"
#include "onnxkit/passes/optimize.h"
#include "onnxkit/runtime/verify.h"
#include "report/json.h"
#include "report/table.h"

// Each result has two views: to_tables() for people, and to_json() for programs. A field of the
// JSON keeps its name and its meaning for good.

namespace onnxkit::report {

struct LoadedFile {
  std::filesystem::path path;
  /// When it was loaded, without its data files.
  uint64_t bytes = 0;
};

struct SavedFile {
  std::filesystem::path path;
  SaveResult result;
};

Json to_json(const LoadedFile& file);
Json to_json(const SavedFile& file);
Json to_json(const ModelStatistics& statistics);

struct ModelReport {
  LoadedFile input;
  const Model& model;
  ModelStatistics statistics;
  std::optional<ModelCosts> costs = std::nullopt;
  /// Of a model that is quantized.
  std::optional<fixed::Description> fixed_point = std::nullopt;
};

std::vector<Table> to_tables(const ModelReport& report);
Json to_json(const ModelReport& report);

// The tables that the HTML page shows too.
Table overview_table(const ModelReport& report);
Table metadata_table(const Model& model);

struct ConvertReport {
  LoadedFile input;
  SavedFile output;
};

std::vector<Table> to_tables(const ConvertReport& report);
Json to_json(const ConvertReport& report);

struct OptimizeReport {
  LoadedFile input;
  ModelStatistics before;
  OptimizeResult result;
  ModelStatistics after;
  SavedFile output;
  /// Null unless the result was verified.
  const runtime::VerifyResult* verification = nullptr;
};

std::vector<Table> to_tables(const OptimizeReport& report);
Json to_json(const OptimizeReport& report);

struct PassListReport {
  std::span<const PassInfo> passes;
};

std::vector<Table> to_tables(const PassListReport& report);
Json to_json(const PassListReport& report);

struct RuleListReport {
  std::span<const Rule> rules;
};

std::vector<Table> to_tables(const RuleListReport& report);
Json to_json(const RuleListReport& report);

}  // namespace onnxkit::report
