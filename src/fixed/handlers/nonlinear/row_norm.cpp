#include "fixed/handlers/nonlinear/row_norm.h"

#include <algorithm>
#include <vector>

#include "fixed/handlers/nonlinear/integers.h"

namespace onnxkit::fixed {
namespace {

// B: twice its square fits.
int64_t root_budget(const Builder& builder) {
  return two_to((magnitude_bits(builder) - 1) / 2) - 1;
}

// T: the magnitude that a row is brought to. length * T^2 is at most B^2, unless T is 1.
Term target_magnitude(Builder& builder, const Term& length, bool is_static) {
  const int64_t budget = root_budget(builder);
  if (is_static) {
    return std::max<int64_t>(
        budget / static_cast<int64_t>(whole_root(length.range().upper - 1) + 1), 1);
  }
  std::vector<int64_t> targets(static_cast<size_t>(power_count(builder, 2)));
  for (size_t j = 0; j < targets.size(); ++j) targets[j] = std::max<int64_t>(budget >> (j + 1), 1);
  return look_up(builder, targets, floor_log(builder, length, 2));
}

// Bring magnitudes up to `spread` to at most `target`, and `spread` itself to half of it or more.
Term stretch_factor(Builder& builder, const Term& spread, const Term& target) {
  return builder.maximum(builder.truncated_div(target, spread), 1);
}

Term shrink_factor(Builder& builder, const Term& spread, const Term& target) {
  return builder.add(builder.truncated_div(builder.sub(spread, 1), target), 1);
}

// For magnitudes up to the spread that the factors were made for.
Term bring_to(Builder& builder, const Term& size, const Term& up, const Term& down, Wide target) {
  // Either `up` is 1, or the product is at most the target.
  const Term product =
      builder.assume(builder.mul(size, up), {0, std::max(size.range().upper, target)});
  return builder.assume(nearest_quotient(builder, product, down), {0, target});
}

Term with_sign_of(Builder& builder, const Term& x, const Term& size) {
  return builder.where(builder.less(x, 0), builder.neg(size), size);
}

}  // namespace

RowNorm::RowNorm(Builder& builder, const Rows& rows, const Term& x, Center center, Real epsilon)
    : builder_(builder),
      has_static_length_(rows.static_length().has_value()),
      length_(rows.length(x)) {
  const int64_t scale = builder.scheme().scale();
  const int64_t budget = root_budget(builder);
  guard_ = two_to(std::clamp(magnitude_bits(builder) / 2 - ceil_log2(scale), 0, 3));
  const Term target = target_magnitude(builder, length_, has_static_length_);
  const Wide most = target.range().upper;
  const Wide square_limit = std::max(Wide{budget} * budget, length_.range().upper);

  // Depths below the row's maximum do not depend on its mean, which is thus never rounded at S.
  const bool centers = center == Center::kMean;
  const Term sizes =
      centers ? builder.assume(builder.sub(rows.max(x), x), {0, Range::kNoBound}) : builder.abs(x);
  original_ = sizes.range();
  // Epsilon counts as one more magnitude: its root, which has a fraction.
  const Real noise = reals::sqrt(epsilon) * scale;
  const int64_t least_spread = noise.rounded() + 1;
  const Term spread = builder.maximum(rows.max(sizes), least_spread);
  up_ = stretch_factor(builder, spread, target);
  down_ = shrink_factor(builder, spread, target);

  const Term stretched = bring_to(builder, sizes, up_, down_, most);
  if (centers) {
    // The sum of part of a row is at most length * T, and a mean lies between the extremes.
    const Term sum = rows.sum(stretched, {0, square_limit});
    const Term mean = builder.assume(nearest_quotient(builder, sum, length_), {0, most});
    values_ = builder.sub(mean, stretched);
  } else {
    values_ = with_sign_of(builder, x, stretched);
  }

  // T was chosen for this limit, here and for epsilon.
  sum_ = rows.sum(builder.square(values_), {0, square_limit});
  if (!epsilon.is_zero()) {
    const int64_t fine = std::max<int64_t>(budget / least_spread, 1);
    const Term product = builder.mul(up_, (noise * fine).rounded());
    const Term shrunk = nearest_quotient(builder, builder.truncated_div(product, down_), fine);
    const Term squares = builder.mul(builder.square(builder.assume(shrunk, {0, most})), length_);
    sum_ = builder.add(sum_, builder.assume(squares, {0, square_limit}));
  }
  root_ = square_root(builder, builder.maximum(sum_, 1), 1);
}

Term RowNorm::root_of_length() const {
  const int64_t unit = builder_.scheme().scale() * guard_;
  if (!has_static_length_) return square_root(builder_, builder_.mul(length_, unit), unit);
  return (unit * reals::sqrt(static_cast<int64_t>(length_.range().upper))).rounded();
}

Term RowNorm::norm() const {
  const Term root = builder_.where(builder_.less(sum_, 1), 0, root_);
  // Shrinking at most doubles a magnitude as it rounds it, and taking the root adds at most 1. The
  // quotient undoes the stretching, so the same limit holds for it.
  const Range limit = original_ * Range{0, 2 * (whole_root(length_.range().upper) + 2)};
  const Term product =
      builder_.assume(builder_.mul(root, down_), hull(limit, hull(root.range(), Range::of(0))));
  return builder_.assume(builder_.divide(product, up_), hull(limit, Range::of(0)));
}

Term RowNorm::over_norm() const {
  const int64_t scale = builder_.scheme().scale();
  // No value is above the whole part of the root.
  return builder_.assume(builder_.divide(builder_.mul(values_, scale), root_), {-scale, scale});
}

Term RowNorm::over_deviation() const {
  const Term factor = root_of_length();
  const Wide most = factor.range().upper;
  // T * sqrt(length) is at most B unless T is 1, and the factor is far less than 1/4 too large.
  const Wide unit = Wide{builder_.scheme().scale()} * guard_;
  const Wide limit = std::max(most, root_budget(builder_) * (unit + unit / 4 + 1));
  const Term product = builder_.assume(builder_.mul(values_, factor), {-limit, limit});
  // No value is above the whole part of the root.
  const Wide bound = most / guard_ + 1;
  return builder_.assume(builder_.divide(product, builder_.mul(root_, guard_)), {-bound, bound});
}

// A long division, since the product of all the factors would not fit.
Term RowNorm::inverse_deviation() const {
  const int64_t scale = builder_.scheme().scale();
  const Term dividend = builder_.mul(root_of_length(), up_);
  const Term divisor = builder_.mul(root_, guard_);
  const Term whole = builder_.mul(builder_.truncated_div(dividend, divisor), scale);
  const Term rest = builder_.mul(builder_.mod(dividend, divisor), scale);
  return builder_.divide(builder_.add(whole, builder_.divide(rest, divisor)), down_);
}

Term over_sum_of_magnitudes(Builder& builder, const Rows& rows, const Term& x) {
  const int64_t scale = builder.scheme().scale();
  const int64_t room = two_to(magnitude_bits(builder) - 1);
  const Term length = rows.length(x);
  const Term target =
      builder.maximum(builder.truncated_div(room, builder.maximum(length, 2 * scale)), 1);
  const Term sizes = builder.abs(x);
  const Term spread = builder.maximum(rows.max(sizes), 1);
  const Term up = stretch_factor(builder, spread, target);
  const Term down = shrink_factor(builder, spread, target);
  const Term stretched = bring_to(builder, sizes, up, down, target.range().upper);
  // The target was chosen for this limit.
  const Term sum = rows.sum(stretched, {0, std::max<Wide>(room, length.range().upper)});
  const Term product = builder.mul(with_sign_of(builder, x, stretched), scale);
  // No magnitude is above the sum.
  return builder.assume(builder.divide(product, builder.maximum(sum, 1)), {-scale, scale});
}

}  // namespace onnxkit::fixed
