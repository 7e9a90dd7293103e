#pragma once

#include <string_view>
#include <vector>

#include "fixed/handlers/nonlinear/real.h"
#include "onnxkit/fixed/handler.h"

namespace onnxkit::fixed {

// One for each file.
void add_activation_handlers(std::vector<Handler>& handlers);
void add_exponential_handlers(std::vector<Handler>& handlers);
void add_hard_activation_handlers(std::vector<Handler>& handlers);
void add_normalization_handlers(std::vector<Handler>& handlers);
void add_power_handlers(std::vector<Handler>& handlers);
void add_softmax_handlers(std::vector<Handler>& handlers);
void add_wave_handlers(std::vector<Handler>& handlers);

/// A float attribute, or its default. Throws Unsupported unless it is finite.
Real real_attr(const Layer& layer, std::string_view name);

}  // namespace onnxkit::fixed
