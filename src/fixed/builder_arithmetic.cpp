#include <algorithm>

#include "fixed/builder_state.h"
#include "fixed/conventions.h"
#include "onnxkit/support/error.h"
#include "support/strings.h"

namespace onnxkit::fixed {
namespace {

void require_positive(const Term& divisor) {
  if (divisor.range().lower >= 1) return;
  throw ArgumentError(strformat("a divisor must be at least 1, and this one has the range {}",
                                to_string(divisor.range())));
}

bool fits_int64(const Range& range) { return Range::of_type(DataType::kInt64).contains(range); }

Term number_in(const Range& range) { return static_cast<int64_t>(range.lower); }

Range absolute(const Range& x) { return {std::max({x.lower, -x.upper, Wide{0}}), x.magnitude()}; }

// Of x - mod(x, divisor).
Range range_of_multiples(const Range& x, const Range& divisor) {
  return clamp(x - hull(Range::of(0), divisor - Range::of(1)),
               {x.lower >= 0 ? 0 : -Range::kNoBound, x.upper});
}

}  // namespace

Term Builder::add(const Term& a, const Term& b) {
  const Range range = a.range_ + b.range_;
  if (!a.value_ && !b.value_ && fits_int64(range)) return number_in(range);
  if (!a.value_ && a.range_ == Range::of(0)) return b;
  if (!b.value_ && b.range_ == Range::of(0)) return a;
  return binary("Add", a, b, range);
}

Term Builder::sub(const Term& a, const Term& b) {
  const Range range = a.range_ - b.range_;
  if (!a.value_ && !b.value_ && fits_int64(range)) return number_in(range);
  if (!b.value_ && b.range_ == Range::of(0)) return a;
  return binary("Sub", a, b, range);
}

Term Builder::mul(const Term& a, const Term& b) {
  const Range range = a.range_ * b.range_;
  if (!a.value_ && !b.value_ && fits_int64(range)) return number_in(range);
  if (!a.value_ && a.range_ == Range::of(1)) return b;
  if (!b.value_ && b.range_ == Range::of(1)) return a;
  return binary("Mul", a, b, range);
}

Term Builder::square(const Term& x) {
  return binary("Mul", x, x, absolute(x.range_) * absolute(x.range_));
}

Term Builder::neg(const Term& x) {
  if (!x.value_) return sub(0, x);
  return emit("Neg", {x}, {}, -x.range_, x.dtype_);
}

Term Builder::abs(const Term& x) { return emit("Abs", {x}, {}, absolute(x.range_), x.dtype_); }

Term Builder::truncated_div(const Term& x, const Term& divisor) {
  require_positive(divisor);
  const Range down = fixed::floor_div(x.range_, divisor.range_);
  const Range up = -fixed::floor_div(-x.range_, divisor.range_);
  const Range range{x.range_.lower < 0 ? up.lower : down.lower,
                    x.range_.upper < 0 ? up.upper : down.upper};
  if (!x.value_ && !divisor.value_) return number_in(range);
  return binary("Div", x, divisor, range);
}

Term Builder::mod(const Term& x, const Term& divisor) {
  require_positive(divisor);
  return binary("Mod", x, divisor, {0, (divisor.range_ - Range::of(1)).upper});
}

Term Builder::floor_div(const Term& x, const Term& divisor) {
  require_positive(divisor);
  if (!divisor.value_ && divisor.range_ == Range::of(1)) return x;
  const Term multiple =
      binary("Sub", x, mod(x, divisor), range_of_multiples(x.range_, divisor.range_));
  return binary("Div", multiple, divisor, fixed::floor_div(x.range_, divisor.range_));
}

Term Builder::divide(const Term& x, const Term& divisor) {
  require_positive(divisor);
  if (!divisor.value_ && divisor.range_ == Range::of(1)) return x;
  const bool rounds = scheme().rounding == RoundingMode::kNearest;
  // The dividend has a node of its own either way, so that it can have its name.
  const Term half = rounds ? truncated_div(divisor, 2) : 0;
  const Term dividend =
      rounds ? binary("Add", x, half, x.range_ + half.range_) : move("Identity", {x});
  Term quotient = floor_div(dividend, divisor);
  // Intervals would take the half of the largest divisor over the smallest one.
  const Range down = fixed::floor_div(x.range_, divisor.range_);
  quotient = assume(quotient, down + Range{0, 1});
  // finish_body() knows a rescale by this, and names its values.
  quotient.value_->set_name(kQuotientName);
  return quotient;
}

Term Builder::less(const Term& a, const Term& b) { return binary("Less", a, b, {0, 1}, true); }

Term Builder::equal(const Term& a, const Term& b) { return binary("Equal", a, b, {0, 1}, true); }

// ONNX Runtime's Max, Min and Clip of int64 are wrong from 2^31.
Term Builder::maximum(const Term& a, const Term& b) {
  const Range range{std::max(a.range_.lower, b.range_.lower),
                    std::max(a.range_.upper, b.range_.upper)};
  if (!a.value_ && !b.value_) return number_in(range);
  return assume(where(less(a, b), b, a), range);
}

Term Builder::minimum(const Term& a, const Term& b) {
  const Range range{std::min(a.range_.lower, b.range_.lower),
                    std::min(a.range_.upper, b.range_.upper)};
  if (!a.value_ && !b.value_) return number_in(range);
  return assume(where(less(b, a), b, a), range);
}

Term Builder::clamp(const Term& x, const Term& lowest, const Term& highest) {
  return minimum(maximum(x, lowest), highest);
}

}  // namespace onnxkit::fixed
