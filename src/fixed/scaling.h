#pragma once

#include <optional>

#include "onnxkit/fixed/range.h"
#include "onnxkit/fixed/scheme.h"
#include "onnxkit/tensor/tensor.h"

// From floats to integers, rounded once from the exact product.

namespace onnxkit::fixed {

/// In an attention mask, a number of at least this magnitude stands for infinity.
inline constexpr double kMaskThreshold = 1e9;

/// `real`, or the limit with its sign if there is one and `real` reaches the threshold.
double with_mask_limit(double real, std::optional<int64_t> mask_limit) noexcept;

/// All that a two's complement integer of that width holds.
Range range_of_bits(int bits) noexcept;

/// Nothing if it is not finite, or is beyond what a Range holds.
std::optional<Wide> scale_number(double real, int64_t scale, RoundingMode rounding) noexcept;

struct Scaled {
  /// int64. If it is large, it is computed when it is read.
  Ref<Tensor> tensor;
  Range range;
  /// Whether the mask's limit took the place of some number.
  bool has_mask = false;
  /// Whether there is a number other than 0, and each became 0.
  bool is_lost = false;
};

/// Reads the floats once, to check them. With `mask_limit`, that takes the place of each magnitude
/// from kMaskThreshold on. Throws ArgumentError with a message that completes the tensor's name:
/// "holds inf, which is not finite".
Scaled scale_tensor(const Tensor& reals, const Scheme& scheme, int power,
                    std::optional<int64_t> mask_limit = std::nullopt);

/// Of the elements of an integer or bool tensor; 0 if there are none.
Range range_of_integers(const Tensor& integers);

}  // namespace onnxkit::fixed
