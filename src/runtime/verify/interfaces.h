#pragma once

#include <string>
#include <vector>

#include "onnxkit/ir/model.h"
#include "onnxkit/passes/shapes.h"

namespace onnxkit::runtime::verifying {

struct InterfaceComparison {
  std::vector<std::string> differences;
  /// Where the second model only says more than the first.
  std::vector<std::string> notes;
  /// The sizes of inputs that only the second model states.
  SizePins pins;
};

InterfaceComparison compare_interfaces(const Model& first, const Model& second);

}  // namespace onnxkit::runtime::verifying
