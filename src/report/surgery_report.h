#pragma once

#include "report/reports.h"

namespace onnxkit::report {

/// A model that was cut out of one model, or merged from two.
struct SurgeryReport {
  LoadedFile input;
  std::optional<LoadedFile> other;
  const Model& model;
  ModelStatistics statistics;
  SavedFile output;
};

std::vector<Table> to_tables(const SurgeryReport& report);
Json to_json(const SurgeryReport& report);

}  // namespace onnxkit::report
