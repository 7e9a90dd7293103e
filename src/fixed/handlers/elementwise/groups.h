#pragma once

#include <vector>

#include "onnxkit/fixed/handler.h"

namespace onnxkit::fixed {

// One for each file.
void add_arithmetic_handlers(std::vector<Handler>& handlers);
void add_conversion_handlers(std::vector<Handler>& handlers);
void add_logic_handlers(std::vector<Handler>& handlers);
void add_piecewise_handlers(std::vector<Handler>& handlers);
void add_quotient_handlers(std::vector<Handler>& handlers);
void add_ranking_handlers(std::vector<Handler>& handlers);
void add_reduction_handlers(std::vector<Handler>& handlers);

/// For the last member of a Handler.
inline constexpr bool kAlsoIntegers = true;

}  // namespace onnxkit::fixed
