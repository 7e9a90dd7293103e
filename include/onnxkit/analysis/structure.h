#pragma once

#include <string>
#include <vector>

#include "onnxkit/ir/model.h"

namespace onnxkit {

/// One thing that is wrong with a model. Both parts are escaped.
struct Problem {
  /// The way to it, such as "graph 'main' > If node 'a' > then_branch".
  std::string where;
  std::string message;
};

/// Every fault that would keep a saved copy of the model from being read back as the same valid
/// graph. It needs no operator schemas and reads no weights.
std::vector<Problem> check_structure(const Model& model);

}  // namespace onnxkit
