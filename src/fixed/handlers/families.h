#pragma once

#include <vector>

#include "onnxkit/fixed/handler.h"

namespace onnxkit::fixed {

// One for each folder.
void add_elementwise_handlers(std::vector<Handler>& handlers);
void add_linear_handlers(std::vector<Handler>& handlers);
void add_movement_handlers(std::vector<Handler>& handlers);
void add_nonlinear_handlers(std::vector<Handler>& handlers);

}  // namespace onnxkit::fixed
