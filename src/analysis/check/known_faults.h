#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "onnxkit/analysis/problem.h"
#include "support/hash_map.h"

namespace onnxkit::checking {

/// The faults that a model had before it was changed. Passes rename nodes, move them and copy them,
/// so a fault is known by its rule and its operator, and not by its place or by how often it
/// occurs.
class KnownFaults {
 public:
  explicit KnownFaults(const std::vector<Problem>& before);

  /// Whether a problem of the changed model goes back to one of them, and can be saved as it is.
  bool excuses(const Problem& problem) const;

 private:
  HashSet<std::string_view> rules_;
  HashSet<std::pair<std::string_view, std::string>> rules_by_operator_;
  HashSet<std::string> faulty_operators_;
  bool had_broken_edges_ = false;
};

}  // namespace onnxkit::checking
