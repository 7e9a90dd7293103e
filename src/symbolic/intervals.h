#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "onnxkit/symbolic/expr.h"
#include "symbolic/terms.h"

// Arithmetic on bounds. A bound that overflows becomes looser, never wrong.

namespace onnxkit {

inline constexpr int64_t kNoLowerBound = std::numeric_limits<int64_t>::min();
inline constexpr int64_t kNoUpperBound = std::numeric_limits<int64_t>::max();

/// `b` must be positive.
constexpr int64_t divide_down(int64_t a, int64_t b) noexcept { return a / b - (a % b < 0 ? 1 : 0); }
constexpr int64_t divide_up(int64_t a, int64_t b) noexcept { return a / b + (a % b > 0 ? 1 : 0); }

Bounds add_bounds(Bounds a, Bounds b) noexcept;
Bounds multiply_bounds(Bounds a, Bounds b) noexcept;

/// Of a quotient, a minimum or a maximum, given those of two operands.
Bounds combine_bounds(detail::AtomKind kind, Bounds a, Bounds b) noexcept;

}  // namespace onnxkit
