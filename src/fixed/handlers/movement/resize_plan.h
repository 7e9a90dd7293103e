#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "onnxkit/fixed/handler.h"

// What a nearest Resize or Upsample does, as ONNX Runtime computes it: in float.

namespace onnxkit::fixed::movement {

enum class CoordinateMode : uint8_t {
  kAsymmetric,
  kHalfPixel,
  kPytorchHalfPixel,
  kSymmetricHalfPixel,
  kShiftedHalfPixel,  // "tf_half_pixel_for_nn"
  kAlignCorners,
  kCrop,
};

enum class NearestMode : uint8_t { kPreferFloor, kPreferCeil, kFloor, kCeil };
enum class AspectPolicy : uint8_t { kStretch, kNotLarger, kNotSmaller };

/// ONNX Runtime takes a coordinate that is this near to a half for a tie.
inline constexpr double kTieTolerance = 1e-6;
/// The position of an element that a crop takes from outside the input.
inline constexpr int64_t kOutside = -1;

struct AxisResize {
  size_t axis = 0;
  /// Its place in the node's scales or sizes.
  int64_t entry = 0;
  /// These are absent where they depend on the run.
  std::optional<int64_t> from = std::nullopt;
  std::optional<int64_t> to = std::nullopt;
  std::optional<float> scale = std::nullopt;
  float crop_start = 0;
  float crop_end = 1;
  NearestMode nearest = NearestMode::kFloor;

  bool is_static() const noexcept { return from && to && scale; }
};

struct ResizePlan {
  CoordinateMode mode = CoordinateMode::kAsymmetric;
  AspectPolicy policy = AspectPolicy::kStretch;
  /// Those whose scale may be other than 1.
  std::vector<AxisResize> axes;
};

/// Throws Unsupported.
ResizePlan plan_resize(const Layer& layer);

/// For each position of the result along a static axis, the one of the input that it copies.
std::vector<int64_t> static_positions(CoordinateMode mode, const AxisResize& axis);

}  // namespace onnxkit::fixed::movement
