#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "onnxkit/fixed/quantize.h"
#include "report/reports.h"

namespace onnxkit::report {

struct QuantizeReport {
  LoadedFile input;
  SavedFile output;
  /// Empty if the layers were not exported.
  std::filesystem::path layers_path;
  const fixed::QuantizeResult& result;
  /// Whether the table goes on where it would be too long to read. The JSON always does.
  bool lists_all = false;
};

std::vector<Table> to_tables(const QuantizeReport& report);
Json to_json(const QuantizeReport& report);

// The parts that the tables share with the HTML page.

using Layers = std::vector<const fixed::LayerInfo*>;

/// Without those that deal only in indices.
Layers real_layers(const fixed::QuantizeResult& result);
/// Those around the end of the proof, the widest, the least accurate and the last, in their order.
Layers notable_layers(const Layers& layers);
Table layers_table(const Layers& layers, const fixed::Scheme& scheme);
Cell proof_cell(const fixed::QuantizeResult& result, const Layers& layers);
std::vector<std::string> assumption_texts(const fixed::QuantizeResult& result);

struct OperatorListReport {
  std::vector<OpId> operators;
};

std::vector<Table> to_tables(const OperatorListReport& report);
Json to_json(const OperatorListReport& report);

/// "scale 2^18, rounding nearest, at most 64 bits".
std::string scheme_text(const fixed::Scheme& scheme);
Json to_json(const fixed::Scheme& scheme);

}  // namespace onnxkit::report
