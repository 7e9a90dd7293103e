#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "onnxkit/ir/model.h"

// A fixed-point model's metadata names the inputs and outputs that hold real numbers.

namespace onnxkit {

bool has_fixed_scheme(const Model& model);

/// Throws ArgumentError if both are fixed-point models, and one description cannot cover both.
void require_same_fixed_scheme(const Model& first, const Model& second);

/// Keeps those entries with their values while the interface changes.
class FixedPorts {
 public:
  /// Removes the entries from the model.
  void take_from(Model& model);
  /// Writes them under the values' present names, for those that are still inputs or outputs.
  void give_to(Model& model) const;

 private:
  struct Port {
    std::string_view prefix;
    Ref<Value> value;
    std::string text;
  };
  std::vector<Port> ports_;
};

}  // namespace onnxkit
