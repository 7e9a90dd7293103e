#pragma once

#include <string>
#include <string_view>

#include "onnxkit/ir/model.h"

namespace onnxkit {

/// The page that `onnxkit info --report` writes: one HTML document in UTF-8 that needs nothing
/// else. Its heading is `title`, or else the graph's name. The model need not be valid.
std::string html_report(const Model& model, std::string_view title = {});

}  // namespace onnxkit
