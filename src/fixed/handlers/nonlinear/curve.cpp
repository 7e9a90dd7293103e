#include "fixed/handlers/nonlinear/curve.h"

#include <algorithm>
#include <vector>

#include "fixed/handlers/nonlinear/integers.h"

namespace onnxkit::fixed {
namespace {

// The coefficients are this much finer than the result, so that their roundings hardly show.
constexpr int64_t kCurveGuard = 64;

// A power of two. A piece spans at most 1/32 of the function's argument, or a single integer.
int64_t piece_width(const Curve& curve) {
  return reals::power_of_two(std::max(curve.unit.floor_log2() - 5, 0)).rounded();
}

// On such pieces each degree gives 8 bits.
size_t piece_degree(const Curve& curve) {
  if (piece_width(curve) == 1) return 0;
  const int bits = ceil_log2(std::max<int64_t>(curve.accuracy.value_or(curve.height).rounded(), 1));
  return static_cast<size_t>(std::max((bits + 5) / 8, 1));
}

// The coefficients, from the constant up, of the polynomial through values at equal steps from 0 to
// 1. Newton's form is multiplied out.
std::vector<Real> interpolate(std::vector<Real> values) {
  const size_t degree = values.size() - 1;
  const auto steps = static_cast<int64_t>(degree);
  for (size_t order = 1; order <= degree; ++order) {
    for (size_t i = degree; i >= order; --i) {
      values[i] = (values[i] - values[i - 1]) * steps / static_cast<int64_t>(order);
    }
  }
  for (size_t node = degree; node-- > 0;) {
    for (size_t i = node; i < degree; ++i) {
      values[i] = values[i] - values[i + 1] * static_cast<int64_t>(node) / steps;
    }
  }
  return values;
}

// columns[k][i] is the coefficient of u^k in piece i, where u goes from 0 to 1 across the piece.
using Columns = std::vector<std::vector<int64_t>>;

Columns fit_pieces(const Curve& curve, int64_t count) {
  const size_t degree = piece_degree(curve);
  const Real width = Real(piece_width(curve)) / curve.unit;
  const Real height = degree ? curve.height * kCurveGuard : curve.height;
  Columns columns(degree + 1);
  for (int64_t piece = 0; piece < count; ++piece) {
    std::vector<Real> values = {height * curve.function(piece * width)};
    for (size_t node = 1; node <= degree; ++node) {
      const Real u = Real(static_cast<int64_t>(node)) / static_cast<int64_t>(degree);
      values.push_back(height * curve.function((piece + u) * width));
    }
    values = interpolate(std::move(values));
    if (degree) values[0] = values[0] + kCurveGuard / 2;  // The last division then rounds.
    for (size_t k = 0; k <= degree; ++k) columns[k].push_back(values[k].rounded());
  }
  return columns;
}

// Horner's rule on intervals, piece by piece: a step adds from none to all of the sum before it.
Range range_of_sums(const Columns& columns, const Range& pieces) {
  const Range reach = clamp(pieces, {0, static_cast<Wide>(columns[0].size()) - 1});
  std::optional<Range> all;
  for (auto piece = static_cast<size_t>(reach.lower); piece <= reach.upper; ++piece) {
    Range sum = Range::of(0);
    for (size_t k = columns.size(); k-- > 0;) {
      sum = Range::of(columns[k][piece]) + hull(Range::of(0), sum);
    }
    all = hull(all.value_or(sum), sum);
  }
  return all.value_or(Range{});
}

Term evaluate_pieces(Builder& builder, const Columns& columns, int64_t width, const Term& t) {
  if (width == 1) return look_up(builder, columns[0], t);
  const Term piece = builder.truncated_div(t, width);
  const Term offset = builder.mod(t, width);
  Term sum = look_up(builder, columns.back(), piece);
  for (size_t k = columns.size() - 1; k-- > 0;) {
    const Term part = builder.truncated_div(builder.mul(sum, offset), width);
    sum = builder.add(look_up(builder, columns[k], piece), part);
  }
  // All coefficients are of one piece, which intervals over whole columns cannot see.
  sum = builder.assume(sum, range_of_sums(columns, piece.range()));
  return builder.truncated_div(sum, kCurveGuard);
}

}  // namespace

Term evaluate_up_to(Builder& builder, const Curve& curve, const Term& t, int64_t last) {
  const int64_t width = piece_width(curve);
  return evaluate_pieces(builder, fit_pieces(curve, last / width + 1), width, t);
}

Decay::Decay(const Curve& curve) : curve_(curve) {
  const Real width = piece_width(curve);
  Real end = width;
  while (end < 2 * curve.unit || Real(1) < 4 * curve.height * curve.function(end / curve.unit)) {
    end = end + width;
  }
  end_ = end.rounded();
}

Term Decay::at(Builder& builder, const Term& t) const {
  const int64_t width = piece_width(curve_);
  Columns columns = fit_pieces(curve_, end_ / width);
  for (std::vector<int64_t>& column : columns) column.push_back(0);
  return evaluate_pieces(builder, columns, width, t);
}

Term Decay::at_magnitude(Builder& builder, const Term& x) const {
  // The clamp comes first, because the lowest int64 has no magnitude.
  return at(builder, builder.abs(builder.clamp(x, -end_, end_)));
}

}  // namespace onnxkit::fixed
