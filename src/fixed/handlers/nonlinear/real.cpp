#include "fixed/handlers/nonlinear/real.h"

#include <bit>
#include <cmath>
#include <utility>

#include "onnxkit/fixed/handler.h"

namespace onnxkit::fixed {
namespace {

// The sum of the terms that next(1), next(2) and so on give, after `first`.
template <typename Next>
Real sum_series(Real first, Next next) {
  Real sum = first;
  for (int index = 1;; ++index) {
    const Real term = next(index);
    if (term.is_zero() || (!sum.is_zero() && term.floor_log2() < sum.floor_log2() - 66)) return sum;
    sum = sum + term;
  }
}

// 2 atanh(z) for z = (x - 1) / (x + 1), which is at most 1/3 for x from 1 to 2.
Real log_near_one(Real x) {
  const Real z = (x - 1) / (x + 1);
  Real power = z;
  return 2 * sum_series(z, [&](int n) {
           power = power * z * z;
           return power / (2 * n + 1);
         });
}

Real log_of_two() { return {0xB17217F7D1CF79AC, -64}; }

}  // namespace

Real::Real(Wide mantissa, int exponent) noexcept {
  if (mantissa == 0) return;
  Wide size = mantissa < 0 ? -mantissa : mantissa;
  const auto high = static_cast<uint64_t>(size >> 64);
  const int zeros =
      high ? std::countl_zero(high) : 64 + std::countl_zero(static_cast<uint64_t>(size));
  int excess = 128 - zeros - kBits;
  size = excess > 0 ? ((size >> (excess - 1)) + 1) >> 1 : size << -excess;
  if (size >> kBits) {  // It was rounded up to a power of two.
    size >>= 1;
    ++excess;
  }
  mantissa_ = static_cast<int64_t>(mantissa < 0 ? -size : size);
  exponent_ = exponent + excess;
}

Real Real::of(double number) noexcept {
  int exponent = 0;
  const double fraction = std::frexp(number, &exponent);
  return {static_cast<int64_t>(fraction * 0x1p53), exponent - 53};
}

int64_t Real::rounded() const {
  if (exponent_ > 0) throw Unsupported("a constant that it needs does not fit in 64 bits");
  if (exponent_ == 0) return mantissa_;
  if (exponent_ < -kBits) return 0;
  return static_cast<int64_t>(((Wide{mantissa_} >> (-exponent_ - 1)) + 1) >> 1);
}

Real operator+(Real a, Real b) noexcept {
  if (a.is_zero()) return b;
  if (b.is_zero()) return a;
  if (a.exponent_ < b.exponent_) std::swap(a, b);
  const int gap = a.exponent_ - b.exponent_;
  if (gap > 2 * Real::kBits) return a;
  const Wide unit = Wide{1} << Real::kBits;
  return {a.mantissa_ * unit + ((b.mantissa_ * unit) >> gap), a.exponent_ - Real::kBits};
}

Real operator*(Real a, Real b) noexcept {
  return {Wide{a.mantissa_} * b.mantissa_, a.exponent_ + b.exponent_};
}

Real operator/(Real a, Real b) noexcept {
  return {a.mantissa_ * (Wide{1} << 64) / b.mantissa_, a.exponent_ - b.exponent_ - 64};
}

namespace reals {

Real pi() noexcept { return {0xC90FDAA22168C235, -62}; }

Real exp(Real x) {
  if (x < -1000) return 0;
  const auto twos = static_cast<int>((x / log_of_two()).rounded());
  const Real rest = x - twos * log_of_two();
  Real term = 1;
  return power_of_two(twos) * sum_series(term, [&](int n) { return term = term * rest / n; });
}

Real log(Real x) {
  const int twos = x.floor_log2();
  return twos * log_of_two() + log_near_one(x * power_of_two(-twos));
}

Real sqrt(Real x) {
  if (x < 0 || x.is_zero()) return 0;
  Real root = power_of_two(x.floor_log2() / 2);
  for (int step = 0; step < 8; ++step) root = (root + x / root) / 2;
  return root;
}

// This series for erf has no terms that cancel.
Real erfc(Real x) {
  if (Real(7) < x) return 0;
  Real term = x;
  const Real sum = sum_series(x, [&](int n) { return term = term * 2 * x * x / (2 * n + 1); });
  return 1 - 2 / sqrt(pi()) * exp(-x * x) * sum;
}

Real sin(Real x) {
  const int64_t half_turns = (x / pi()).rounded();
  const Real rest = x - half_turns * pi();
  Real term = rest;
  const Real sum =
      sum_series(rest, [&](int n) { return term = -term * rest * rest / (2 * n * (2 * n + 1)); });
  return half_turns % 2 ? -sum : sum;
}

}  // namespace reals

}  // namespace onnxkit::fixed
