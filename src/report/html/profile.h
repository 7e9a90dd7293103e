#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "onnxkit/analysis/statistics.h"
#include "report/html/listing.h"

namespace onnxkit::report::html {

struct ModuleTotals {
  /// Such as "encoder.layer.0". Empty for what is in no module.
  std::string path;
  uint64_t nodes = 0;
  uint64_t bytes = 0;
  uint64_t macs = 0;
};

/// Where a model's bytes and arithmetic are. It holds nothing of the model, which may then change.
struct Profile {
  ModelStatistics statistics;
  /// Each initializer counts for the first operator that does more than prepare it.
  std::vector<Amount> bytes_by_operator;
  std::vector<Amount> macs_by_operator;
  /// Nothing if inference failed, or the sum is too large.
  std::optional<uint64_t> macs;
  /// The counts take each of these to be kNominalSize.
  std::set<std::string> named_sizes;
  size_t uncounted_nodes = 0;
  /// Of the main graph, in its order, at a depth that gives a readable list.
  std::vector<ModuleTotals> modules;
};

/// Reads no weights, beyond the small ones that shape inference does.
Profile profile_of(const Model& model, size_t largest_tensor_count = 10);

}  // namespace onnxkit::report::html
