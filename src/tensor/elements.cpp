#include "onnxkit/tensor/elements.h"

#include <bit>
#include <cmath>
#include <limits>

#include "onnxkit/support/error.h"
#include "support/strings.h"
#include "tensor/bits.h"

namespace onnxkit {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

// Which bit patterns of a small float are not numbers.
enum class Specials : uint8_t {
  kIeee,          // The top exponent: infinity and NaN.
  kAllOnes,       // Only the top exponent with the top mantissa: NaN.
  kNegativeZero,  // The pattern of -0 is NaN.
  kNone,
};

double small_float(uint64_t bits, unsigned exponent_bits, unsigned mantissa_bits, int bias,
                   Specials specials) {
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
  if (specials == Specials::kNegativeZero && sign < 0 && exponent == 0 && mantissa == 0)
    return kNan;

  const uint64_t significand = exponent == 0 ? mantissa : mantissa + top_mantissa + 1;
  const int power =
      (exponent == 0 ? 1 : static_cast<int>(exponent)) - bias - static_cast<int>(mantissa_bits);
  return sign * std::ldexp(static_cast<double>(significand), power);
}

int64_t element_to_int64(DataType dtype, uint64_t bits) {
  if (dtype == DataType::kBool) return bits != 0 ? 1 : 0;
  if (!is_signed(dtype)) return static_cast<int64_t>(bits);
  const unsigned unused = 64 - bit_width(dtype);
  return static_cast<int64_t>(bits << unused) >> unused;
}

bool is_integral(DataType dtype) { return is_integer(dtype) || dtype == DataType::kBool; }

void require(bool covered, DataType dtype, std::string_view target) {
  if (!covered) throw ArgumentError(strformat("{} cannot be read as {}", to_string(dtype), target));
}

template <typename T, typename Convert>
std::vector<T> convert_each(const Tensor& tensor, const Convert& convert) {
  const Buffer data = tensor.load();
  const unsigned bits = bit_width(tensor.dtype());
  std::vector<T> result(tensor.element_count());
  for (size_t i = 0; i < result.size(); ++i) {
    result[i] = convert(tensor.dtype(), get_element(data.bytes, i, bits));
  }
  return result;
}

}  // namespace

double element_to_double(DataType dtype, uint64_t bits) {
  switch (dtype) {
    case DataType::kDouble:
      return std::bit_cast<double>(bits);
    case DataType::kFloat:
      return std::bit_cast<float>(static_cast<uint32_t>(bits));
    case DataType::kBfloat16:
      return std::bit_cast<float>(static_cast<uint32_t>(bits << 16U));
    case DataType::kFloat16:
      return small_float(bits, 5, 10, 15, Specials::kIeee);
    case DataType::kFloat8E4M3FN:
      return small_float(bits, 4, 3, 7, Specials::kAllOnes);
    case DataType::kFloat8E4M3FNUZ:
      return small_float(bits, 4, 3, 8, Specials::kNegativeZero);
    case DataType::kFloat8E5M2:
      return small_float(bits, 5, 2, 15, Specials::kIeee);
    case DataType::kFloat8E5M2FNUZ:
      return small_float(bits, 5, 2, 16, Specials::kNegativeZero);
    case DataType::kFloat8E8M0:
      return bits == 0xFF ? kNan : std::ldexp(1.0, static_cast<int>(bits & 0xFFU) - 127);
    case DataType::kFloat6E2M3:
      return small_float(bits, 2, 3, 1, Specials::kNone);
    case DataType::kFloat6E3M2:
      return small_float(bits, 3, 2, 3, Specials::kNone);
    case DataType::kFloat4E2M1:
      return small_float(bits, 2, 1, 1, Specials::kNone);
    case DataType::kUint64:
      return static_cast<double>(bits);
    default:
      require(is_integral(dtype), dtype, "real numbers");
      return static_cast<double>(element_to_int64(dtype, bits));
  }
}

std::vector<double> to_doubles(const Tensor& tensor) {
  require(is_integral(tensor.dtype()) || is_floating_point(tensor.dtype()), tensor.dtype(),
          "real numbers");
  return convert_each<double>(tensor, element_to_double);
}

std::vector<int64_t> to_int64s(const Tensor& tensor) {
  require(is_integral(tensor.dtype()), tensor.dtype(), "integers");
  return convert_each<int64_t>(tensor, element_to_int64);
}

std::vector<uint8_t> to_unpacked(const Tensor& tensor) {
  const int bits = bit_width(tensor.dtype());
  require(bits > 0 && bits < 8, tensor.dtype(), "elements narrower than a byte");
  return convert_each<uint8_t>(
      tensor, [](DataType /*dtype*/, uint64_t element) { return static_cast<uint8_t>(element); });
}

}  // namespace onnxkit
