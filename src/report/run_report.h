#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "onnxkit/format/arrays.h"
#include "onnxkit/runtime/benchmark.h"
#include "report/reports.h"

namespace onnxkit::report {

/// What a model was run on, and with.
struct RunSetting {
  std::vector<std::string> providers;
  const Model& model;
  const Feeds& inputs;
  const std::vector<std::string>& generated;
  /// Whether the exact engine ran it, and not ONNX Runtime.
  bool is_exact = false;
};

struct RunReport {
  LoadedFile input;
  RunSetting setting;
  const std::vector<NamedDatum>& outputs;
  double seconds = 0;
  /// Each is empty if it was not saved.
  std::filesystem::path outputs_path;
  std::filesystem::path witness_path;
};

std::vector<Table> to_tables(const RunReport& report);
Json to_json(const RunReport& report);

struct BenchReport {
  /// One or two, with their timings.
  std::vector<LoadedFile> files;
  std::vector<runtime::Timings> timings;
  RunSetting setting;
  size_t warmup = 0;
};

std::vector<Table> to_tables(const BenchReport& report);
Json to_json(const BenchReport& report);

}  // namespace onnxkit::report
