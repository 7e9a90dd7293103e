#include "fixed/handlers/linear/dyadic.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace onnxkit::fixed::linear {
namespace {

/// Small enough that thousands of products of two digits add up in an int64.
constexpr int kDigitBits = 24;
constexpr int64_t kRadix = int64_t{1} << kDigitBits;

}  // namespace

Dyadic Dyadic::of_integer(int64_t value) {
  Dyadic result;
  result.digits_ = {value & (kRadix - 1), value >> kDigitBits};
  result.normalize();
  return result;
}

Dyadic Dyadic::of_real(double value) {
  constexpr int kMantissaBits = 53;
  int exponent = 0;
  const double fraction = std::frexp(value, &exponent);
  exponent -= kMantissaBits;
  const int shift = (exponent % kDigitBits + kDigitBits) % kDigitBits;
  Dyadic result = of_integer(static_cast<int64_t>(std::ldexp(fraction, kMantissaBits)));
  for (int64_t& digit : result.digits_) digit *= int64_t{1} << shift;
  result.place_ += (exponent - shift) / kDigitBits;
  result.normalize();
  return result;
}

int Dyadic::sign() const noexcept {
  if (digits_.empty()) return 0;
  return digits_.back() > 0 ? 1 : -1;
}

void Dyadic::normalize() {
  int64_t carry = 0;
  for (size_t i = 0; i < digits_.size() || carry != 0; ++i) {
    if (i == digits_.size()) digits_.push_back(0);
    const int64_t total = digits_[i] + carry;
    carry = (total + kRadix / 2) >> kDigitBits;
    digits_[i] = total - carry * kRadix;
  }
  while (!digits_.empty() && digits_.back() == 0) digits_.pop_back();
}

Dyadic operator+(const Dyadic& a, const Dyadic& b) {
  Dyadic sum;
  sum.place_ = std::min(a.place_, b.place_);
  for (const Dyadic* part : {&a, &b}) {
    const auto offset = static_cast<size_t>(part->place_ - sum.place_);
    sum.digits_.resize(std::max(sum.digits_.size(), offset + part->digits_.size()));
    for (size_t i = 0; i < part->digits_.size(); ++i) sum.digits_[offset + i] += part->digits_[i];
  }
  sum.normalize();
  return sum;
}

Dyadic operator-(const Dyadic& a, Dyadic b) {
  for (int64_t& digit : b.digits_) digit = -digit;
  return a + b;
}

Dyadic operator*(const Dyadic& a, const Dyadic& b) {
  Dyadic result;
  result.place_ = a.place_ + b.place_;
  result.digits_.resize(a.digits_.size() + b.digits_.size());
  for (size_t i = 0; i < a.digits_.size(); ++i) {
    for (size_t j = 0; j < b.digits_.size(); ++j) {
      result.digits_[i + j] += a.digits_[i] * b.digits_[j];
    }
  }
  result.normalize();
  return result;
}

std::optional<int64_t> round_exactly(const std::function<int(const Dyadic&)>& sign_above,
                                     double estimate, RoundingMode mode) {
  const auto sign_at = [&](int64_t whole) { return sign_above(Dyadic::of_integer(whole)); };
  const auto lies_in = [&](int64_t low, int64_t high) {
    return sign_at(low) >= 0 && sign_at(high) < 0;
  };
  int64_t low = std::abs(estimate) < 0x1p62 ? static_cast<int64_t>(std::floor(estimate)) : 0;
  int64_t high = low + 1;
  if (!lies_in(low, high)) {
    low = -INT64_MAX;
    high = INT64_MAX;
    if (!lies_in(low, high)) return std::nullopt;
  }
  while (low + 1 < high) {
    const int64_t middle = std::midpoint(low, high);
    (sign_at(middle) >= 0 ? low : high) = middle;
  }
  if (mode == RoundingMode::kTruncate) return low < 0 && sign_at(low) > 0 ? high : low;
  const int side = sign_above(Dyadic::of_integer(low) + Dyadic::of_real(0.5));
  return side > 0 || (side == 0 && low % 2 != 0) ? high : low;
}

}  // namespace onnxkit::fixed::linear
