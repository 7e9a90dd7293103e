#pragma once

#include <optional>
#include <vector>

#include "onnxkit/analysis/costs.h"
#include "onnxkit/analysis/shapes.h"
#include "report/reports.h"

namespace onnxkit::report {

struct ShapeReport {
  LoadedFile input;
  const Model& model;
  const ShapeAnalysis& analysis;
  /// Of the inference alone.
  double seconds = 0;
  /// Whether the tables go on where they would be too long to read. The JSON always does.
  bool lists_all = false;
  /// Declarations that storing changed.
  size_t changes = 0;
  std::optional<SavedFile> output = std::nullopt;
};

std::vector<Table> to_tables(const ShapeReport& report);
Json to_json(const ShapeReport& report);

std::vector<Table> to_tables(const ModelCosts& costs);
Json to_json(const ModelCosts& costs);

/// A number, the text of an expression, or null if it is not resolved.
Json size_json(const Expr& size);
/// Null for no node.
Json node_json(const Node* node);

}  // namespace onnxkit::report
