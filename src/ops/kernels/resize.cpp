// Resize and Upsample, one axis after the other.
//
// ONNX Runtime computes coordinates in float, and ONNX's reference in double. Where a choice hangs
// on that, the node stays.

#include <numeric>

#include "ops/arguments.h"
#include "ops/kernels/numbers.h"
#include "ops/kernels/table.h"

namespace onnxkit::kernels {
namespace {

constexpr const char* kRoundedCoordinate = "its result depends on how a coordinate is rounded";
constexpr double kNearTie = 1e-5;

struct ResizedAxis {
  size_t axis;
  int64_t from;
  int64_t to;
  double scale = 1;
  double roi_start = 0;
  double roi_end = 1;
};

// Where in the input an element of the result lies.
template <typename Real>
double source_coordinate(std::string_view mode, const ResizedAxis& axis, int64_t index) {
  const auto x = static_cast<Real>(index);
  const auto from = static_cast<Real>(axis.from);
  const auto to = static_cast<Real>(axis.to);
  const auto scale = static_cast<Real>(axis.scale);
  const Real half = 0.5;
  if (mode == "asymmetric") return x / scale;
  if (mode == "half_pixel") return (x + half) / scale - half;
  if (mode == "pytorch_half_pixel") return axis.to == 1 ? 0 : (x + half) / scale - half;
  if (mode == "align_corners") return axis.to == 1 ? 0 : x * (from - 1) / (to - 1);
  if (mode == "half_pixel_symmetric") {
    return from / 2 * (1 - to / (scale * from)) + (x + half) / scale - half;
  }
  require_defined(mode == "tf_crop_and_resize", "onnxkit has no kernel for its coordinate mode");
  const auto start = static_cast<Real>(axis.roi_start);
  const auto end = static_cast<Real>(axis.roi_end);
  if (axis.to == 1) return half * (start + end) * (from - 1);
  return start * (from - 1) + x * (end - start) * (from - 1) / (to - 1);
}

std::string_view coordinate_mode(const Context& context) {
  return context.string_attr("coordinate_transformation_mode", "asymmetric");
}

bool crops(const Context& context) { return coordinate_mode(context) == "tf_crop_and_resize"; }

// Empty if they are not given.
std::vector<double> stated_scales(Context& context) {
  if (context.opset() < 9) {
    const std::vector<double>* scales = context.floats_attr("scales");
    require(scales != nullptr, "it has no scales");
    return *scales;
  }
  const size_t index = context.opset() < 11 ? 1 : 2;
  if (!context.has_input(index)) return {};
  return finite_numbers_of(context, context.array(index));
}

std::vector<double> scales_to_sizes(Context& context, const std::vector<size_t>& axes) {
  const Sizes sizes = context.integers(3);
  require(sizes.size() == axes.size() && !axes.empty(), kMisfit);
  std::vector<double> scales(axes.size());
  for (size_t i = 0; i < axes.size(); ++i) {
    scales[i] =
        static_cast<double>(sizes[i]) / static_cast<double>(context.tensor(0).dims()[axes[i]]);
  }
  const std::string_view policy = context.string_attr("keep_aspect_ratio_policy", "stretch");
  if (policy == "not_larger") scales.assign(axes.size(), std::ranges::min(scales));
  if (policy == "not_smaller") scales.assign(axes.size(), std::ranges::max(scales));
  return scales;
}

// Those that change.
std::vector<ResizedAxis> resized_axes(Context& context) {
  const Span<int64_t> from = context.tensor(0).dims();
  const Sizes to = context.output_dims();
  std::vector<size_t> axes(from.size());
  std::iota(axes.begin(), axes.end(), 0);
  if (const Sizes* stated = context.ints_attr("axes")) axes = normalize_axes(*stated, from.size());
  std::vector<double> scales = stated_scales(context);
  if (scales.empty()) scales = scales_to_sizes(context, axes);
  require(scales.size() == axes.size(), kMisfit);
  std::vector<double> roi;
  if (crops(context)) {
    roi = finite_numbers_of(context, context.array(1));
    require(roi.size() == 2 * axes.size(), kMisfit);
  }
  std::vector<ResizedAxis> result;
  for (size_t i = 0; i < axes.size(); ++i) {
    ResizedAxis axis{axes[i], from[axes[i]], to[axes[i]], scales[i]};
    if (!roi.empty()) {
      axis.roi_start = roi[i];
      axis.roi_end = roi[axes.size() + i];
    }
    // ONNX Runtime may copy an axis that keeps its size.
    require_defined(
        axis.from != axis.to || (axis.scale == 1 && axis.roi_start == 0 && axis.roi_end == 1),
        "runtimes differ on an axis that keeps its size");
    if (axis.from != axis.to) result.push_back(axis);
  }
  // Shrinking first, no step is larger than both the input and the result.
  std::ranges::stable_sort(result, {}, &ResizedAxis::scale);
  return result;
}

int64_t clamped_position(double position, const ResizedAxis& axis) {
  require_defined(!std::isnan(position), "a coordinate is NaN");
  return static_cast<int64_t>(std::clamp(position, 0.0, static_cast<double>(axis.from - 1)));
}

int64_t nearest_position(std::string_view rounding, double x, const ResizedAxis& axis) {
  if (rounding == "round_prefer_floor") return clamped_position(std::ceil(x - 0.5), axis);
  if (rounding == "round_prefer_ceil") return clamped_position(std::floor(x + 0.5), axis);
  require(rounding == "floor" || rounding == "ceil", "it has an unknown nearest_mode");
  return clamped_position(rounding == "floor" ? std::floor(x) : std::ceil(x), axis);
}

Sizes nearest_positions(Context& context, const ResizedAxis& axis) {
  const std::string_view mode = coordinate_mode(context);
  const std::string_view rounding = context.string_attr("nearest_mode", "floor");
  // Before opset 11 no rounding was specified, and ONNX Runtime rounds up when it shrinks.
  const std::string_view other = context.opset() < 11 && axis.scale < 1 ? "ceil" : rounding;
  // In this mode it mixes float and double, and may err to either side.
  const double margin = mode == "half_pixel_symmetric" ? kNearTie : 0;
  context.reserve(axis.to, sizeof(int64_t));
  Sizes positions(axis.to);
  for (int64_t i = 0; i < axis.to; ++i) {
    const double x = source_coordinate<double>(mode, axis, i);
    positions[i] = nearest_position(rounding, x, axis);
    // ONNX Runtime takes what is nearly a tie for one.
    const double tie = std::floor(x) + 0.5;
    const double snapped = std::fabs(x - tie) < kNearTie ? tie : x;
    for (const double rival :
         {source_coordinate<float>(mode, axis, i), snapped - margin, snapped + margin}) {
      require_defined(positions[i] == nearest_position(other, rival, axis), kRoundedCoordinate);
    }
  }
  return positions;
}

// How much the elements around a coordinate count.
class ResizeFilter {
 public:
  ResizeFilter(const Context& context, const ResizedAxis& axis)
      : axis_(axis),
        is_cubic_(context.string_attr("mode") == "cubic"),
        excludes_outside_(context.int_attr("exclude_outside", 0) != 0),
        a_(context.float_attr("cubic_coeff_a", 0)),
        stretch_(context.int_attr("antialias", 0) != 0 ? std::max(1 / axis.scale, 1.0) : 1) {}

  double radius() const { return (is_cubic_ ? 2 : 1) * stretch_; }

  // Positions with weights, which add up to 1.
  std::vector<std::pair<int64_t, double>> taps(double x) const {
    std::vector<std::pair<int64_t, double>> result;
    double total = 0;
    for (auto i = static_cast<int64_t>(std::ceil(x - radius()));
         static_cast<double>(i) < x + radius(); ++i) {
      if (excludes_outside_ && (i < 0 || i >= axis_.from)) continue;
      const auto at = static_cast<double>(i);
      result.emplace_back(clamped_position(at, axis_), weight(std::fabs(at - x) / stretch_));
      total += result.back().second;
    }
    require_defined(total != 0, kDividesByZero);
    for (auto& tap : result) tap.second /= total;
    return result;
  }

 private:
  double weight(double d) const {
    if (!is_cubic_) return 1 - d;
    return d <= 1 ? 1 + d * d * ((a_ + 2) * d - a_ - 3) : a_ * (d - 1) * (d - 2) * (d - 2);
  }

  ResizedAxis axis_;
  bool is_cubic_;
  bool excludes_outside_;
  double a_;
  double stretch_;
};

bool lies_outside(double x, const ResizedAxis& axis) {
  return !(x >= 0 && x <= static_cast<double>(axis.from - 1));
}

// Of an array of doubles.
Array interpolate(Context& context, const Array& source, const ResizedAxis& axis) {
  const AxisSplit split(source.dims, axis.axis);
  Sizes dims = source.dims;
  dims[axis.axis] = axis.to;
  Array result = context.zeros(DataType::kDouble, dims);
  const ResizeFilter filter(context, axis);
  const uint64_t most_taps = static_cast<uint64_t>(2 * filter.radius()) + 1;
  context.spend(result.count, most_taps);
  context.reserve(most_taps, 2 * sizeof(double));
  for (int64_t i = 0; i < axis.to; ++i) {
    const double x = source_coordinate<double>(coordinate_mode(context), axis, i);
    if (crops(context) && lies_outside(x, axis)) continue;
    for (const auto& [position, weight] : filter.taps(x)) {
      for (size_t outer = 0; outer < split.outer; ++outer) {
        const double* in = source.elements<double>() + (outer * axis.from + position) * split.inner;
        double* out = result.places<double>() + (outer * axis.to + i) * split.inner;
        for (size_t j = 0; j < split.inner; ++j) out[j] += weight * in[j];
      }
    }
  }
  return result;
}

// Fills what a crop takes from outside the input.
void extrapolate(Context& context, Array& result, const ResizedAxis& axis) {
  const AxisSplit split(result.dims, axis.axis);
  const std::vector<double> filler(split.inner, context.float_attr("extrapolation_value"));
  const std::string_view mode = coordinate_mode(context);
  for (int64_t i = 0; i < axis.to; ++i) {
    const bool is_outside = lies_outside(source_coordinate<double>(mode, axis, i), axis);
    require_defined(is_outside == lies_outside(source_coordinate<float>(mode, axis, i), axis),
                    kRoundedCoordinate);
    for (size_t outer = 0; is_outside && outer < split.outer; ++outer) {
      write_numbers(result, (outer * axis.to + i) * split.inner, std::span(filler));
    }
  }
}

void resize(Context& context) {
  require_defined(context.tensor(0).element_count() > 0, "its input is empty");
  const std::string_view mode = context.string_attr("mode");
  require(mode == "nearest" || mode == "linear" || mode == "cubic", "it has an unknown mode");
  require_defined(is_floating_point(context.dtype(0)) || (mode == "nearest" && !crops(context)),
                  "runtimes differ on how it rounds integers");
  const std::vector<ResizedAxis> axes = resized_axes(context);
  Array result = context.array(0);
  if (mode == "nearest") {
    for (const ResizedAxis& axis : axes) {
      result = context.take(result, axis.axis, nearest_positions(context, axis));
    }
  } else {
    result = array_of(context, DataType::kDouble, result.dims, finite_numbers_of(context, result));
    for (const ResizedAxis& axis : axes) result = interpolate(context, result, axis);
    result = array_of(context, context.dtype(0), result.dims, numbers_of<double>(context, result));
  }
  for (const ResizedAxis& axis : axes) {
    if (crops(context)) extrapolate(context, result, axis);
  }
  context.set_output(result);
}

}  // namespace

void add_resize_kernels(Table& table) {
  table.add("Resize", resize);
  table.add("Upsample", resize);
}

}  // namespace onnxkit::kernels
