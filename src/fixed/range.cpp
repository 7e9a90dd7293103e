#include "onnxkit/fixed/range.h"

#include <algorithm>
#include <bit>

namespace onnxkit::fixed {
namespace {

constexpr Wide kNoBound = Range::kNoBound;

// An end that passes the limit outward is lost. One that passes it inward stays a true bound.
Range limited(Wide lower, Wide upper) noexcept {
  return {std::clamp(lower, -kNoBound, kNoBound - 1), std::clamp(upper, 1 - kNoBound, kNoBound)};
}

// Anything but 0 times kNoBound is at least that, so infinity needs no case of its own.
Wide saturating_product(Wide a, Wide b) noexcept {
  if (a == 0 || b == 0) return 0;
  const Wide sign = (a < 0) == (b < 0) ? 1 : -1;
  return Range::of(a).magnitude() > kNoBound / Range::of(b).magnitude() ? sign * kNoBound : a * b;
}

Wide floor_quotient(Wide a, Wide b) noexcept { return (a / b) - (a % b < 0 ? 1 : 0); }

}  // namespace

Range Range::of_type(DataType dtype) noexcept {
  if (dtype == DataType::kBool) return {0, 1};
  if (!is_integer(dtype)) return {};
  const Wide count = Wide{1} << bit_width(dtype);
  return is_signed(dtype) ? Range{-count / 2, (count / 2) - 1} : Range{0, count - 1};
}

int Range::bits() const noexcept {
  const Wide widest = std::max({upper, ~lower, Wide{0}});
  const auto high = static_cast<uint64_t>(widest >> 64);
  return 1 + (high != 0 ? 128 - std::countl_zero(high)
                        : 64 - std::countl_zero(static_cast<uint64_t>(widest)));
}

Range operator+(const Range& a, const Range& b) noexcept {
  return limited(std::min(a.lower, b.lower) <= -kNoBound ? -kNoBound : a.lower + b.lower,
                 std::max(a.upper, b.upper) >= kNoBound ? kNoBound : a.upper + b.upper);
}

Range operator-(const Range& a) noexcept { return {-a.upper, -a.lower}; }

Range operator-(const Range& a, const Range& b) noexcept { return a + -b; }

Range operator*(const Range& a, const Range& b) noexcept {
  const auto [lower, upper] =
      std::minmax({saturating_product(a.lower, b.lower), saturating_product(a.lower, b.upper),
                   saturating_product(a.upper, b.lower), saturating_product(a.upper, b.upper)});
  return limited(lower, upper);
}

Range floor_div(const Range& a, const Range& divisor) noexcept {
  const Wide lower = floor_quotient(a.lower, a.lower < 0 ? divisor.lower : divisor.upper);
  const Wide upper = floor_quotient(a.upper, a.upper < 0 ? divisor.upper : divisor.lower);
  return {a.lower <= -kNoBound ? -kNoBound : lower, a.upper >= kNoBound ? kNoBound : upper};
}

Range hull(const Range& a, const Range& b) noexcept {
  return {std::min(a.lower, b.lower), std::max(a.upper, b.upper)};
}

Range clamp(const Range& a, const Range& limits) noexcept {
  return {std::min(std::max(a.lower, limits.lower), limits.upper),
          std::min(std::max(a.upper, limits.lower), limits.upper)};
}

std::string to_string(Wide value) {
  if (value >= kNoBound) return "inf";
  if (value <= -kNoBound) return "-inf";
  std::string text;
  for (Wide rest = value < 0 ? -value : value; rest > 0 || text.empty(); rest /= 10) {
    text.push_back(static_cast<char>('0' + (rest % 10)));
  }
  if (value < 0) text.push_back('-');
  std::ranges::reverse(text);
  return text;
}

std::string to_string(const Range& range) {
  return "[" + to_string(range.lower) + "," + to_string(range.upper) + "]";
}

}  // namespace onnxkit::fixed
