#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "onnxkit/ops/call.h"

namespace onnxkit {

enum class AutoPad : uint8_t { kNotSet, kValid, kSameUpper, kSameLower };

struct WindowAxis {
  /// Unknown unless `kernel_shape` states it.
  Expr kernel;
  int64_t stride = 1;
  int64_t dilation = 1;
  /// Both are 0 unless auto_pad is kNotSet.
  int64_t pad_begin = 0;
  int64_t pad_end = 0;

  /// How much of the input one window spans.
  Expr extent() const { return (kernel - 1) * dilation + 1; }
  Expr padding() const { return Expr(pad_begin) + pad_end; }
};

/// How a convolution or a pool slides over its input.
struct Window {
  std::vector<WindowAxis> axes;
  AutoPad auto_pad = AutoPad::kNotSet;

  /// Whether the padding is what makes the output the input over the stride.
  bool is_same() const noexcept {
    return auto_pad == AutoPad::kSameUpper || auto_pad == AutoPad::kSameLower;
  }
};

/// Reads kernel_shape, strides, dilations, pads and auto_pad for that many spatial axes. Throws
/// ShapeError if one has the wrong length or is out of range.
Window read_window(const OpCall& call, size_t spatial_rank);

/// An attribute of `count` numbers, none below `least`. All are `least` if it is absent or empty.
std::vector<int64_t> per_axis_attr(const OpCall& call, std::string_view name, size_t count,
                                   int64_t least);

}  // namespace onnxkit
