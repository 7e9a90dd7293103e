#include "tensor/small_floats.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace onnxkit {
namespace {

using Specials = FloatFormat::Specials;

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr unsigned kDoubleMantissaBits = 52;
constexpr int kDoubleBias = 1023;
constexpr int kPowerBias = 127;
constexpr uint64_t kPowerNan = 0xFF;

double two_to_the(int power) {
  return std::bit_cast<double>(static_cast<uint64_t>(power + kDoubleBias) << kDoubleMantissaBits);
}

// The bits of a magnitude as if the exponent had no end. Rounding up carries into the exponent.
uint64_t round_magnitude(const FloatFormat& format, double magnitude) {
  const auto bits = std::bit_cast<uint64_t>(magnitude);
  const int power = static_cast<int>(bits >> kDoubleMantissaBits) - kDoubleBias;
  const int least_power = 1 - format.bias;
  const unsigned dropped =
      kDoubleMantissaBits - format.mantissa_bits + std::max(least_power - power, 0);
  if (dropped > kDoubleMantissaBits + 1) return 0;
  constexpr uint64_t kLeadingOne = uint64_t{1} << kDoubleMantissaBits;
  const uint64_t significand = (bits & (kLeadingOne - 1)) | kLeadingOne;
  const uint64_t is_odd = (significand >> dropped) & 1U;
  const uint64_t rounded = (significand + (uint64_t{1} << (dropped - 1)) - 1 + is_odd) >> dropped;
  return (static_cast<uint64_t>(std::max(power - least_power, 0)) << format.mantissa_bits) +
         rounded;
}

}  // namespace

const FloatFormat* float_format(DataType dtype) noexcept {
  static constexpr std::pair<DataType, FloatFormat> kFormats[] = {
      {DataType::kFloat16, {5, 10, 15, Specials::kIeee}},
      {DataType::kBfloat16, {8, 7, 127, Specials::kIeee}},
      {DataType::kFloat8E4M3FN, {4, 3, 7, Specials::kAllOnes}},
      {DataType::kFloat8E4M3FNUZ, {4, 3, 8, Specials::kNegativeZero}},
      {DataType::kFloat8E5M2, {5, 2, 15, Specials::kIeee}},
      {DataType::kFloat8E5M2FNUZ, {5, 2, 16, Specials::kNegativeZero}},
      {DataType::kFloat6E2M3, {2, 3, 1, Specials::kNone}},
      {DataType::kFloat6E3M2, {3, 2, 3, Specials::kNone}},
      {DataType::kFloat4E2M1, {2, 1, 1, Specials::kNone}},
  };
  for (const auto& [type, format] : kFormats) {
    if (type == dtype) return &format;
  }
  return nullptr;
}

double decode_float(const FloatFormat& format, uint64_t bits) noexcept {
  const auto [exponent_bits, mantissa_bits, bias, specials] = format;
  const uint64_t top_mantissa = (uint64_t{1} << mantissa_bits) - 1;
  const uint64_t top_exponent = (uint64_t{1} << exponent_bits) - 1;
  const uint64_t mantissa = bits & top_mantissa;
  const uint64_t exponent = (bits >> mantissa_bits) & top_exponent;
  const double sign = ((bits >> (mantissa_bits + exponent_bits)) & 1U) != 0 ? -1 : 1;

  if (specials == Specials::kIeee && exponent == top_exponent) {
    return mantissa == 0 ? sign * std::numeric_limits<double>::infinity() : kNan;
  }
  if (specials == Specials::kAllOnes && exponent == top_exponent && mantissa == top_mantissa) {
    return kNan;
  }
  if (specials == Specials::kNegativeZero && sign < 0 && exponent == 0 && mantissa == 0) {
    return kNan;
  }

  const uint64_t significand = exponent == 0 ? mantissa : mantissa + top_mantissa + 1;
  const int power =
      (exponent == 0 ? 1 : static_cast<int>(exponent)) - bias - static_cast<int>(mantissa_bits);
  return sign * static_cast<double>(significand) * two_to_the(power);
}

uint64_t encode_float(const FloatFormat& format, double value, bool saturate) noexcept {
  const uint64_t sign_bit = uint64_t{1} << (format.exponent_bits + format.mantissa_bits);
  const uint64_t sign = std::signbit(value) ? sign_bit : 0;
  const uint64_t magnitude = round_magnitude(format, std::fabs(value));
  const bool is_nan = std::isnan(value);
  const uint64_t all_ones = sign_bit - 1;
  switch (format.specials) {
    case Specials::kIeee: {
      const uint64_t infinity = sign_bit - (uint64_t{1} << format.mantissa_bits);
      if (is_nan) return sign | infinity | (uint64_t{1} << (format.mantissa_bits - 1));
      return sign | std::min(magnitude, saturate ? infinity - 1 : infinity);
    }
    case Specials::kAllOnes:
      return sign | std::min(magnitude, saturate && !is_nan ? all_ones - 1 : all_ones);
    case Specials::kNegativeZero:
      if (is_nan || (magnitude > all_ones && !saturate)) return sign_bit;
      return magnitude == 0 ? 0 : sign | std::min(magnitude, all_ones);
    case Specials::kNone:
      break;
  }
  return is_nan ? 0 : sign | std::min(magnitude, all_ones);
}

double decode_power_of_two(uint64_t bits) noexcept {
  return bits == kPowerNan ? kNan : two_to_the(static_cast<int>(bits & 0xFFU) - kPowerBias);
}

uint64_t encode_power_of_two(double value, Rounding rounding) noexcept {
  const double magnitude = std::fabs(value);
  if (std::isnan(value)) return kPowerNan;
  if (magnitude < two_to_the(-kPowerBias)) return rounding.saturate ? 0 : kPowerNan;
  if (magnitude > two_to_the(kPowerBias)) return rounding.saturate ? kPowerNan - 1 : kPowerNan;
  const int power = std::ilogb(magnitude);
  const double significand = magnitude / two_to_the(power);
  const bool goes_up = (rounding.mode == Rounding::Mode::kUp && significand > 1) ||
                       (rounding.mode == Rounding::Mode::kNearest && significand >= 1.5);
  const int biased = power + kPowerBias + (goes_up ? 1 : 0);
  return static_cast<uint64_t>(biased);
}

}  // namespace onnxkit
