#include "fixed/handlers/movement/resize_plan.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "onnxkit/support/limits.h"
#include "ops/arguments.h"
#include "support/strings.h"

namespace onnxkit::fixed::movement {
namespace {

// Beyond it, floats do not tell positions apart.
constexpr int64_t kLongestAxis = int64_t{1} << 24;

// `names` are in the order of the enumerators. The first is for opsets without the attribute.
template <typename Enum>
Enum choice_of(const OpCall& call, std::string_view attr, Span<std::string_view> names) {
  const std::string_view name = call.string_attr(attr, names.front());
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw Unsupported(strformat("its {} is {}", attr, quote(name)));
  return static_cast<Enum>(found - names.begin());
}

NearestMode nearest_mode(const OpCall& call, const AxisResize& axis) {
  // Before opset 11 no rounding was specified, and ONNX Runtime rounds up when it shrinks.
  if (call.opset() < 11) return axis.scale < 1.0F ? NearestMode::kCeil : NearestMode::kFloor;
  return choice_of<NearestMode>(call, "nearest_mode",
                                {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"});
}

// Empty if the node has sizes in their place.
std::vector<double> constant_scales(const OpCall& call) {
  if (const auto* scales = call.floats_attr("scales")) return *scales;
  const size_t index = call.opset() < 11 ? 1 : 2;
  if (!call.has_input(index)) return {};
  if (const auto scales = call.reals(index)) return *scales;
  throw Unsupported("its scales are not constant");
}

std::vector<AxisResize> listed_axes(const OpCall& call, const Dims& shape) {
  std::vector<size_t> indices(shape.size());
  std::iota(indices.begin(), indices.end(), 0);
  if (const auto* stated = call.ints_attr("axes")) indices = normalize_axes(*stated, shape.size());
  std::vector<AxisResize> axes;
  axes.reserve(indices.size());
  for (const size_t axis : indices) {
    axes.push_back({axis, std::ssize(axes), shape[axis].number()});
  }
  return axes;
}

int64_t checked_size(float size) {
  if (!(size >= 0 && size <= static_cast<float>(kLongestAxis))) {
    throw Unsupported(strformat("it would give an axis the size {}", size));
  }
  return static_cast<int64_t>(size);
}

void take_scales(std::vector<AxisResize>& axes, const std::vector<double>& scales) {
  if (scales.size() != axes.size()) throw Unsupported("its scales do not match its axes");
  for (AxisResize& axis : axes) {
    const auto scale = static_cast<float>(scales[axis.entry]);
    axis.scale = scale;
    if (axis.from && scale != 1) axis.to = checked_size(scale * static_cast<float>(*axis.from));
  }
}

void take_sizes(ResizePlan& plan, const OpCall& call, const Dims& shape) {
  const Dims sizes = call.elements(3).value_or(Dims(plan.axes.size()));
  if (sizes.size() != plan.axes.size()) throw Unsupported("its sizes do not match its axes");
  for (AxisResize& axis : plan.axes) {
    axis.to = sizes[axis.entry].number();
    if (sizes[axis.entry] == shape[axis.axis] && plan.policy == AspectPolicy::kStretch) {
      axis.scale = 1;
    } else if (axis.from == 0) {
      throw Unsupported("it resizes an empty axis");
    } else if (axis.from && axis.to) {
      axis.scale = static_cast<float>(checked_size(static_cast<float>(*axis.to))) /
                   static_cast<float>(*axis.from);
    }
  }
}

// Gives all the axes one scale.
void keep_aspect_ratio(ResizePlan& plan) {
  std::optional<float> scale;
  if (!plan.axes.empty() && std::ranges::all_of(plan.axes, &AxisResize::is_static)) {
    const auto [least, most] = std::ranges::minmax(plan.axes, {}, &AxisResize::scale);
    scale = plan.policy == AspectPolicy::kNotLarger ? least.scale : most.scale;
  }
  for (AxisResize& axis : plan.axes) {
    axis.scale = scale;
    axis.to.reset();
    if (scale && axis.from) {
      axis.to = checked_size(std::round(*scale * static_cast<float>(*axis.from)));
    }
  }
}

void take_region(std::vector<AxisResize>& axes, const OpCall& call) {
  const auto region = call.reals(1);
  if (!region) throw Unsupported("its roi is not constant");
  const auto is_finite = [](double end) { return std::fabs(end) < kLongestAxis; };
  if (region->size() != 2 * axes.size() || !std::ranges::all_of(*region, is_finite)) {
    throw Unsupported("its roi is not a start and an end for each axis");
  }
  for (AxisResize& axis : axes) {
    axis.crop_start = static_cast<float>((*region)[axis.entry]);
    axis.crop_end = static_cast<float>((*region)[axis.entry + axes.size()]);
  }
}

// The order and the types of these operations decide on which side of a whole number it falls.
float static_coordinate(CoordinateMode mode, const AxisResize& axis, float x) {
  const auto from = static_cast<float>(axis.from.value_or(0));
  const auto to = static_cast<float>(axis.to.value_or(0));
  const float scale = axis.scale.value_or(1);
  switch (mode) {
    case CoordinateMode::kAsymmetric:
      return x / scale;
    case CoordinateMode::kHalfPixel:
      return (x + 0.5F) / scale - 0.5F;
    case CoordinateMode::kPytorchHalfPixel:
      return to > 1 ? (x + 0.5F) / scale - 0.5F : 0;
    case CoordinateMode::kSymmetricHalfPixel: {
      const float offset = from / 2 * (1 - to / (scale * from));
      return static_cast<float>(double{offset} + (double{x} + 0.5) / double{scale} - 0.5);
    }
    case CoordinateMode::kShiftedHalfPixel:
      return (x + 0.5F) / scale;
    case CoordinateMode::kAlignCorners:
      return to > 1 ? x * (from - 1) / (to - 1) : 0;
    case CoordinateMode::kCrop:
      break;
  }
  if (to <= 1) return 0.5F * (axis.crop_start + axis.crop_end) * (from - 1);
  return axis.crop_start * (from - 1) +
         x * (axis.crop_end - axis.crop_start) * (from - 1) / (to - 1);
}

double nearest_whole(NearestMode mode, double x) {
  if (mode == NearestMode::kPreferFloor) return std::ceil(x - 0.5 - kTieTolerance);
  if (mode == NearestMode::kPreferCeil) return std::floor(x + 0.5 + kTieTolerance);
  return mode == NearestMode::kFloor ? std::floor(x) : std::ceil(x);
}

}  // namespace

ResizePlan plan_resize(const Layer& layer) {
  const OpCall& call = layer.call();
  if (const std::string_view mode = call.string_attr("mode"); mode != "nearest") {
    throw Unsupported(strformat("its mode is {}, and not 'nearest'", quote(mode)));
  }
  const Dims& shape = layer.input_shape(0);
  ResizePlan plan;
  plan.mode = choice_of<CoordinateMode>(
      call, "coordinate_transformation_mode",
      {"asymmetric", "half_pixel", "pytorch_half_pixel", "half_pixel_symmetric",
       "tf_half_pixel_for_nn", "align_corners", "tf_crop_and_resize"});
  plan.axes = listed_axes(call, shape);
  if (const std::vector<double> scales = constant_scales(call); !scales.empty()) {
    take_scales(plan.axes, scales);
  } else {
    plan.policy = choice_of<AspectPolicy>(call, "keep_aspect_ratio_policy",
                                          {"stretch", "not_larger", "not_smaller"});
    take_sizes(plan, call, shape);
    if (plan.policy != AspectPolicy::kStretch) {
      const auto* axes = call.ints_attr("axes");
      if (axes && std::ranges::any_of(*axes, [](int64_t axis) { return axis < 0; })) {
        throw Unsupported("runtimes differ on keeping the aspect ratio of a negative axis");
      }
      keep_aspect_ratio(plan);
    }
  }
  if (plan.mode == CoordinateMode::kCrop) take_region(plan.axes, call);
  for (AxisResize& axis : plan.axes) axis.nearest = nearest_mode(call, axis);
  std::erase_if(plan.axes, [](const AxisResize& axis) { return axis.scale == 1.0F; });
  return plan;
}

std::vector<int64_t> static_positions(CoordinateMode mode, const AxisResize& axis) {
  if (static_cast<uint64_t>(axis.to.value_or(0)) > limits::kMaxListedPositions) {
    throw Unsupported(
        strformat("it would list more than {} positions", limits::kMaxListedPositions));
  }
  const auto last = static_cast<double>(axis.from.value_or(0) - 1);
  std::vector<int64_t> positions(axis.to.value_or(0));
  for (size_t i = 0; i < positions.size(); ++i) {
    const double x = static_coordinate(mode, axis, static_cast<float>(i));
    positions[i] =
        mode == CoordinateMode::kCrop && (x < 0 || x > last)
            ? kOutside
            : static_cast<int64_t>(std::clamp(nearest_whole(axis.nearest, x), 0.0, last));
  }
  return positions;
}

}  // namespace onnxkit::fixed::movement
