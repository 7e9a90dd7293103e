#pragma once

#include <cstddef>
#include <span>

#include "onnxkit/fixed/quantize.h"
#include "report/html/markup.h"

// Layers run from left to right. Where there are too many, a column shows the worst of several.

namespace onnxkit::report::html {

using LayerSpan = std::span<const fixed::LayerInfo* const>;

size_t layers_per_column(size_t layer_count) noexcept;

/// The bounds as bars, what was observed as dots, and the limit as a line.
Html plot_bits(LayerSpan layers, int max_bits);

/// On a logarithmic axis. Empty if no error above 0 was measured.
Html plot_errors(LayerSpan layers);

}  // namespace onnxkit::report::html
