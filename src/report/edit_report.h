#pragma once

#include <optional>
#include <vector>

#include "onnxkit/passes/edit_model.h"
#include "report/reports.h"

namespace onnxkit::report {

struct EditReport {
  LoadedFile input;
  const Model& model;
  EditResult result;
  std::optional<SavedFile> output = std::nullopt;
};

std::vector<Table> to_tables(const EditReport& report);
Json to_json(const EditReport& report);

}  // namespace onnxkit::report
