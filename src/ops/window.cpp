#include "ops/window.h"

#include "support/strings.h"

namespace onnxkit {
namespace {

AutoPad read_auto_pad(const OpCall& call) {
  const std::string_view mode = call.string_attr("auto_pad", "NOTSET");
  if (mode == "NOTSET" || mode.empty()) return AutoPad::kNotSet;
  if (mode == "VALID") return AutoPad::kValid;
  if (mode == "SAME_UPPER") return AutoPad::kSameUpper;
  if (mode == "SAME_LOWER") return AutoPad::kSameLower;
  throw ShapeError(
      strformat("attribute 'auto_pad' is {}, but must be NOTSET, VALID, SAME_UPPER or SAME_LOWER",
                quote(mode)));
}

}  // namespace

std::vector<int64_t> per_axis_attr(const OpCall& call, std::string_view name, size_t count,
                                   int64_t least) {
  const auto* values = call.ints_attr(name);
  if (!values || values->empty()) return std::vector<int64_t>(count, least);
  if (values->size() != count) {
    throw ShapeError(
        strformat("attribute '{}' has {} values, but needs {}", name, values->size(), count));
  }
  for (const int64_t value : *values) {
    if (value < least) {
      throw ShapeError(
          strformat("attribute '{}' holds {}, but must be at least {}", name, value, least));
    }
  }
  return *values;
}

Window read_window(const OpCall& call, size_t spatial_rank) {
  const auto* stated_kernel = call.ints_attr("kernel_shape");
  const auto kernel = per_axis_attr(call, "kernel_shape", spatial_rank, 1);
  const auto strides = per_axis_attr(call, "strides", spatial_rank, 1);
  const auto dilations = per_axis_attr(call, "dilations", spatial_rank, 1);
  const auto pads = per_axis_attr(call, "pads", 2 * spatial_rank, 0);

  Window window{std::vector<WindowAxis>(spatial_rank), read_auto_pad(call)};
  for (size_t i = 0; i < spatial_rank; ++i) {
    WindowAxis& axis = window.axes[i];
    if (stated_kernel && !stated_kernel->empty()) axis.kernel = kernel[i];
    axis.stride = strides[i];
    axis.dilation = dilations[i];
    if (window.auto_pad == AutoPad::kNotSet) {
      axis.pad_begin = pads[i];
      axis.pad_end = pads[spatial_rank + i];
    }
  }
  return window;
}

}  // namespace onnxkit
