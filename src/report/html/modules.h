#pragma once

#include <string>
#include <vector>

#include "onnxkit/ir/node.h"
#include "report/html/profile.h"

namespace onnxkit::report::html {

/// The module that the node was exported from, such as "layer1.0.conv1", or else empty. It comes
/// from PyTorch's metadata, from a name with slashes, or from a weight's name with dots.
std::string module_of(const Node& node);

/// Sums modules into their parents, down to a depth that tells the most in a short list.
std::vector<ModuleTotals> group_modules(const std::vector<ModuleTotals>& modules);

}  // namespace onnxkit::report::html
