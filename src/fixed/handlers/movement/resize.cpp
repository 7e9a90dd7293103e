// Nearest Resize and Upsample, as a Gather along each axis. The positions are a table where the
// sizes are static, and are otherwise computed from the sizes of the run.

#include <algorithm>
#include <cmath>

#include "fixed/handlers/movement/float_steps.h"
#include "fixed/handlers/movement/movement.h"
#include "fixed/handlers/movement/resize_plan.h"

namespace onnxkit::fixed::movement {
namespace {

constexpr int64_t kUnit = FloatSteps::kOne;
constexpr int64_t kHalfUnit = kUnit / 2;

// The sizes of one axis as scalars, and its scale as FloatSteps holds it.
struct AxisTerms {
  const AxisResize* plan;
  Term from = 0;
  Term to = 0;
  Term scale = 0;
};

// Places in the input, as fractions. Within `tolerance` of a half, a numerator is a tie.
struct Coordinates {
  Term numerator;
  Term denominator;
  int64_t tolerance = 0;
};

// A scale as sixteenths, if it is so simple that floats decide as exact fractions do.
std::optional<int64_t> plain_sixteenths(const AxisResize& axis) {
  const float count = axis.scale.value_or(0) * 16;
  if (count < 1 || count > 1024 || count != std::floor(count)) return std::nullopt;
  return static_cast<int64_t>(count);
}

class Resizer {
 public:
  explicit Resizer(Layer& layer)
      : layer_(layer), floats_(layer), plan_(plan_resize(layer)), x_(layer.input(0)) {}

  Term resize() {
    std::vector<AxisTerms> axes;
    axes.reserve(plan_.axes.size());
    for (const AxisResize& axis : plan_.axes) axes.push_back(measure(axis));
    if (plan_.policy != AspectPolicy::kStretch && !is_static()) share_scale(axes);
    const bool may_copy = may_keep_shape();
    if (may_copy && is_static()) return layer_.move("Identity", {x_});
    const std::optional<Term> copies = may_copy ? std::optional(keeps_shape(axes)) : std::nullopt;

    // Shrinking first, no step is larger than both the input and the result.
    std::ranges::stable_sort(axes, {}, [](const AxisTerms& axis) { return axis.plan->scale; });
    Term result = x_;
    for (const AxisTerms& axis : axes) result = take(result, axis, positions(axis, copies));
    return result;
  }

 private:
  bool is_static() const { return std::ranges::all_of(plan_.axes, &AxisResize::is_static); }

  AxisTerms measure(const AxisResize& axis) {
    AxisTerms terms{&axis};
    terms.from =
        axis.from ? Term(*axis.from) : layer_.count(x_, layer_.input_shape(0), {axis.axis});
    if (axis.to) terms.to = *axis.to;
    if (axis.is_static()) return terms;
    if (!axis.scale) {
      if (!axis.to)
        terms.to = layer_.as_index(layer_.move("Gather", {layer_.input(3), axis.entry}));
      terms.scale = floats_.over(floats_.of_whole(terms.to), positive_float(terms.from));
      return terms;
    }
    terms.scale = FloatSteps::number(*axis.scale);
    const auto sixteenths = plain_sixteenths(axis);
    terms.to = sixteenths
                   ? layer_.truncated_div(layer_.mul(terms.from, *sixteenths), 16)
                   : layer_.truncated_div(floats_.times_whole(terms.scale, terms.from), kUnit);
    return terms;
  }

  Term positive_float(const Term& whole) { return floats_.of_whole(layer_.maximum(whole, 1)); }

  void share_scale(std::vector<AxisTerms>& axes) {
    Term scale = axes.front().scale;
    for (size_t i = 1; i < axes.size(); ++i) {
      scale = plan_.policy == AspectPolicy::kNotLarger ? layer_.minimum(scale, axes[i].scale)
                                                       : layer_.maximum(scale, axes[i].scale);
    }
    for (AxisTerms& axis : axes) {
      axis.scale = scale;
      axis.to =
          layer_.truncated_div(layer_.add(floats_.times_whole(scale, axis.from), kHalfUnit), kUnit);
    }
  }

  // ONNX Runtime copies an input whose shape stays, even if a scale is not quite 1.
  bool may_keep_shape() const {
    return std::ranges::all_of(plan_.axes, [&](const AxisResize& axis) {
      if (axis.is_static()) return axis.from == axis.to;
      if (axis.scale) return *axis.scale > 1 && *axis.scale < 2;
      return plan_.policy != AspectPolicy::kStretch;
    });
  }

  Term keeps_shape(const std::vector<AxisTerms>& axes) {
    Term change = 0;
    for (const AxisTerms& axis : axes) {
      change = layer_.add(change, layer_.abs(layer_.sub(axis.to, axis.from)));
    }
    return layer_.equal(change, 0);
  }

  Term positions(const AxisTerms& axis, const std::optional<Term>& copies) {
    const bool has_table = axis.plan->is_static();
    if (has_table && !copies) return layer_.list(static_positions(plan_.mode, *axis.plan));
    const Term own = positions_below(layer_, axis.to);
    Term chosen = has_table ? layer_.list(static_positions(plan_.mode, *axis.plan))
                            : nearest(axis, coordinates(axis, own));
    if (!axis.plan->scale) chosen = layer_.where(layer_.equal(axis.scale, kUnit), own, chosen);
    return copies ? layer_.where(*copies, own, chosen) : chosen;
  }

  Coordinates coordinates(const AxisTerms& axis, const Term& x) {
    if (plan_.mode == CoordinateMode::kAlignCorners) {
      return {layer_.mul(x, layer_.sub(axis.from, 1)), layer_.maximum(layer_.sub(axis.to, 1), 1)};
    }
    const auto sixteenths = plain_sixteenths(*axis.plan);
    const bool is_plain = sixteenths && plan_.mode != CoordinateMode::kSymmetricHalfPixel &&
                          plan_.mode != CoordinateMode::kCrop;
    constexpr auto kTolerance = static_cast<int64_t>(kTieTolerance * kUnit);
    Coordinates result = is_plain ? exact_coordinates(x, *sixteenths)
                                  : Coordinates{float_coordinates(axis, x), kUnit, kTolerance};
    if (plan_.mode == CoordinateMode::kPytorchHalfPixel) {
      result.numerator = layer_.where(layer_.less(1, axis.to), result.numerator, 0);
    }
    return result;
  }

  Coordinates exact_coordinates(const Term& x, int64_t sixteenths) {
    if (plan_.mode == CoordinateMode::kAsymmetric) return {layer_.mul(x, 16), sixteenths};
    const int64_t back = plan_.mode == CoordinateMode::kShiftedHalfPixel ? 0 : sixteenths;
    return {layer_.add(layer_.mul(x, 32), 16 - back), 2 * sixteenths};
  }

  // Step for step as for a static axis.
  Term float_coordinates(const AxisTerms& axis, const Term& x) {
    if (plan_.mode == CoordinateMode::kCrop) return crop_coordinates(axis, x);
    const Term corner = floats_.of_whole(x);
    if (plan_.mode == CoordinateMode::kAsymmetric) return floats_.over(corner, axis.scale);
    Term center = floats_.long_quotient(layer_.add(corner, kHalfUnit), axis.scale);
    if (plan_.mode == CoordinateMode::kSymmetricHalfPixel) {
      const Term filled =
          floats_.over(floats_.of_whole(axis.to), floats_.times_whole(axis.scale, axis.from));
      const Term margins = floats_.times_whole(floats_.round(layer_.sub(kUnit, filled)), axis.from);
      center = layer_.add(center, layer_.truncated_div(margins, 2));
    } else {
      center = floats_.round(center);
    }
    if (plan_.mode == CoordinateMode::kShiftedHalfPixel) return center;
    return floats_.round(layer_.sub(center, kHalfUnit));
  }

  Term crop_coordinates(const AxisTerms& axis, const Term& x) {
    const float start = axis.plan->crop_start;
    const float end = axis.plan->crop_end;
    const Term last = layer_.sub(axis.from, 1);
    const Term first = floats_.times_whole(FloatSteps::number(start), last);
    const Term part = floats_.times_whole(FloatSteps::number(end - start), x);
    const Term offset =
        floats_.over(floats_.times_whole(part, last), positive_float(layer_.sub(axis.to, 1)));
    const Term spread = floats_.round(layer_.add(first, offset));
    const Term middle = floats_.times_whole(FloatSteps::number(0.5F * (start + end)), last);
    return layer_.where(layer_.less(1, axis.to), spread, middle);
  }

  Term nearest(const AxisTerms& axis, const Coordinates& at) {
    const Term last = layer_.sub(axis.from, 1);
    Term inside = layer_.maximum(layer_.minimum(rounded(axis.plan->nearest, at), last), 0);
    if (plan_.mode != CoordinateMode::kCrop) return inside;
    const Term is_after = layer_.less(layer_.mul(last, at.denominator), at.numerator);
    const Term unless_after = layer_.where(is_after, kOutside, inside);
    return layer_.where(layer_.less(at.numerator, 0), kOutside, unless_after);
  }

  // What is negative becomes 0 afterwards, so it does not matter which way that goes.
  Term rounded(NearestMode mode, const Coordinates& at) {
    const auto& [numerator, denominator, tolerance] = at;
    if (mode == NearestMode::kFloor) return layer_.truncated_div(numerator, denominator);
    if (mode == NearestMode::kCeil) {
      return layer_.truncated_div(layer_.add(numerator, layer_.sub(denominator, 1)), denominator);
    }
    const Term raise =
        mode == NearestMode::kPreferCeil
            ? layer_.add(layer_.truncated_div(denominator, 2), tolerance)
            : layer_.sub(layer_.truncated_div(layer_.sub(denominator, 1), 2), tolerance);
    return layer_.truncated_div(layer_.add(numerator, raise), denominator);
  }

  // For a crop, the extrapolation value is first put at the end of the axis, where kOutside points.
  Term take(Term source, const AxisTerms& axis, const Term& positions) {
    const auto index = static_cast<int64_t>(axis.plan->axis);
    if (plan_.mode == CoordinateMode::kCrop) {
      if (!outside_) outside_ = filler(layer_, layer_.call().float_attr("extrapolation_value"));
      source = layer_.emit("Pad", {source, layer_.list({0, 1}), *outside_, layer_.list({index})},
                           {}, hull(source.range(), outside_->range()), source.dtype());
    }
    return layer_.move("Gather", {source, positions}, {Attr::of_int("axis", index)});
  }

  Layer& layer_;
  FloatSteps floats_;
  ResizePlan plan_;
  Term x_;
  std::optional<Term> outside_;
};

void lower_resize(Layer& layer) { layer.set_output(Resizer(layer).resize()); }

}  // namespace

void add_resize(std::vector<Handler>& handlers) {
  handlers.push_back(handler_of("Resize", lower_resize));
  handlers.push_back(handler_of("Upsample", lower_resize));
}

}  // namespace onnxkit::fixed::movement
