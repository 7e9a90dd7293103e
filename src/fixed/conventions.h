#pragma once

#include <string_view>

// What the engine reads from the names in a quantized model. Results never depend on them.

namespace onnxkit::fixed {

/// Where a layer is inlined, its nodes and inner values are named LAYER::LOCAL, and LOCAL does not
/// hold the separator. A layer of one node keeps its plain name.
inline constexpr std::string_view kLayerSeparator = "::";

/// The local names of the values of a rescale, for which dividend = quotient * divisor + remainder.
/// From the second rescale of a layer on, they end in "_1", "_2" and so on.
inline constexpr std::string_view kDividendName = "dividend";
inline constexpr std::string_view kQuotientName = "quotient";
inline constexpr std::string_view kRemainderName = "remainder";

}  // namespace onnxkit::fixed
