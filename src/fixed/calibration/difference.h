#pragma once

#include <cstdint>

#include "onnxkit/tensor/array.h"

// Measures of the arrays that the exact engine gives. They hold floats, or int64 at `scale`.

namespace onnxkit::fixed {

double largest_magnitude(const Array& fixed, double scale);

struct Deviation {
  /// Infinite if the shapes differ.
  double largest = 0;
  /// The positions that were left out.
  uint64_t skipped = 0;
};

/// Leaves out the floats that are not finite, and with `is_masked` those that are as large as a
/// mask.
Deviation deviation_from(const Array& floats, const Array& fixed, double scale, bool is_masked);

/// For arrays of one type. If the shapes differ, so do all the elements.
uint64_t count_unequal(const Array& a, const Array& b);

}  // namespace onnxkit::fixed
