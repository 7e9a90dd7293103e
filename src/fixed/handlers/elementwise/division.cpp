#include "fixed/handlers/elementwise/division.h"

namespace onnxkit::fixed {

Term sign_of(Builder& builder, const Term& x) { return builder.clamp(x, -1, 1); }

Term positive_divisor(Builder& builder, const Term& x) {
  return builder.maximum(builder.abs(x), 1);
}

Term divide_reals(Builder& builder, const Term& a, const Term& b) {
  const Term factor = builder.mul(sign_of(builder, b), builder.scheme().scale());
  const Term dividend = builder.mul(a, factor);
  return builder.divide(dividend, positive_divisor(builder, b));
}

Term divide_to_even(Builder& builder, const Term& x, const Term& divisor) {
  const Term below = builder.floor_div(x, divisor);
  const Term twice_rest = builder.mul(builder.mod(x, divisor), 2);
  // An odd quotient tips the balance at a tie, and nowhere else.
  const Term goes_up = builder.less(divisor, builder.add(twice_rest, builder.mod(below, 2)));
  return builder.add(below, builder.where(goes_up, 1, 0));
}

}  // namespace onnxkit::fixed
