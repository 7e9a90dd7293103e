#include "onnxkit/analysis/diff.h"

#include <cmath>

#include "analysis/diff/findings.h"
#include "analysis/diff/matching.h"
#include "onnxkit/support/error.h"
#include "support/parallel.h"
#include "support/strings.h"

namespace onnxkit {

std::string_view to_string(Change change) noexcept {
  if (change == Change::kChanged) return "changed";
  return change == Change::kAdded ? "added" : "removed";
}

ModelDiff diff(const Model& a, const Model& b, const DiffOptions& options) {
  const double tolerance = options.absolute_tolerance.value_or(0);
  if (!std::isfinite(tolerance) || tolerance < 0) {
    throw ArgumentError(strformat("the tolerance must be a number from 0 up, not {}", tolerance));
  }
  DiffOptions settled = options;
  if (settled.threads == 0) settled.threads = available_threads();

  diffing::Labels labels;
  diffing::Outline first(a, labels);
  diffing::Outline second(b, labels);
  classify_weights(first, second, settled.threads);
  const diffing::Pairing pairing = match(first, second);

  ModelDiff result;
  list_properties(pairing, result);
  list_nodes(pairing, result);
  list_weights(pairing, settled, result);
  list_metadata(pairing, result);
  result.is_same = result.signature.empty() && result.properties.empty() && result.nodes.empty() &&
                   result.weights.empty() && (!options.count_metadata || result.metadata.empty());
  return result;
}

}  // namespace onnxkit
