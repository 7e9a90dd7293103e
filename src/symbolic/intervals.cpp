#include "symbolic/intervals.h"

#include <array>

namespace onnxkit {
namespace {

bool is_infinite(int64_t bound) { return bound == kNoLowerBound || bound == kNoUpperBound; }

// A lower bound of the largest integer is a number, which must not pass for infinity.
Bounds with_finite_inner_ends(Bounds bounds) {
  return {std::min(bounds.lower, kNoUpperBound - 1), std::max(bounds.upper, kNoLowerBound + 1)};
}

int64_t multiply_ends(int64_t a, int64_t b) {
  if (a == 0 || b == 0) return 0;
  int64_t result = 0;
  if (!is_infinite(a) && !is_infinite(b) && !__builtin_mul_overflow(a, b, &result)) return result;
  return (a < 0) == (b < 0) ? kNoUpperBound : kNoLowerBound;
}

int64_t add_ends(int64_t a, int64_t b, int64_t none) {
  int64_t result = 0;
  return a == none || b == none || __builtin_add_overflow(a, b, &result) ? none : result;
}

// The divisor is not 0 wherever the quotient means anything.
Bounds divide_bounds(Bounds a, Bounds b) {
  if (b.lower < 0 || b.upper < 1) return {};
  const int64_t least = std::max<int64_t>(b.lower, 1);
  Bounds result;
  if (a.lower != kNoLowerBound) {
    result.lower = divide_down(a.lower, a.lower < 0 ? least : b.upper);
  }
  if (a.upper != kNoUpperBound) {
    result.upper = divide_down(a.upper, a.upper < 0 ? b.upper : least);
  }
  return result;
}

}  // namespace

Bounds add_bounds(Bounds a, Bounds b) noexcept {
  return {add_ends(a.lower, b.lower, kNoLowerBound), add_ends(a.upper, b.upper, kNoUpperBound)};
}

Bounds multiply_bounds(Bounds a, Bounds b) noexcept {
  a = with_finite_inner_ends(a);
  b = with_finite_inner_ends(b);
  const std::array ends{multiply_ends(a.lower, b.lower), multiply_ends(a.lower, b.upper),
                        multiply_ends(a.upper, b.lower), multiply_ends(a.upper, b.upper)};
  const auto [lower, upper] = std::ranges::minmax(ends);
  return {lower, upper};
}

Bounds combine_bounds(detail::AtomKind kind, Bounds a, Bounds b) noexcept {
  if (kind == detail::AtomKind::kQuotient) return divide_bounds(a, b);
  if (kind == detail::AtomKind::kMin)
    return {std::min(a.lower, b.lower), std::min(a.upper, b.upper)};
  return {std::max(a.lower, b.lower), std::max(a.upper, b.upper)};
}

}  // namespace onnxkit
