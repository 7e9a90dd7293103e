#include "onnxkit/tensor/elements.h"

#include <bit>
#include <cmath>

#include "onnxkit/support/error.h"
#include "support/strings.h"
#include "tensor/bits.h"
#include "tensor/small_floats.h"

namespace onnxkit {
namespace {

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

uint64_t nearest_integer(DataType dtype, double value) {
  if (std::isnan(value)) return 0;
  const int bits = bit_width(dtype);
  const uint64_t all = ~uint64_t{0} >> (64 - bits);
  const double end = std::ldexp(1.0, is_signed(dtype) ? bits - 1 : bits);
  value = std::nearbyint(value);
  if (value >= end) return is_signed(dtype) ? all >> 1U : all;
  if (value >= 0) return static_cast<uint64_t>(value);
  if (!is_signed(dtype)) return 0;
  return static_cast<uint64_t>(static_cast<int64_t>(std::fmax(value, -end))) & all;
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
    case DataType::kFloat8E8M0:
      return decode_power_of_two(bits);
    case DataType::kUint64:
      return static_cast<double>(bits);
    default:
      if (const FloatFormat* format = float_format(dtype)) return decode_float(*format, bits);
      require(is_integral(dtype), dtype, "real numbers");
      return static_cast<double>(element_to_int64(dtype, bits));
  }
}

uint64_t double_to_element(DataType dtype, double value, Rounding rounding) {
  if (dtype == DataType::kDouble) return std::bit_cast<uint64_t>(value);
  if (dtype == DataType::kFloat) return std::bit_cast<uint32_t>(static_cast<float>(value));
  if (dtype == DataType::kBool) return value != 0 ? 1 : 0;
  if (dtype == DataType::kFloat8E8M0) return encode_power_of_two(value, rounding);
  if (const FloatFormat* format = float_format(dtype)) {
    return encode_float(*format, value, rounding.saturate && bit_width(dtype) == 8);
  }
  if (!is_integer(dtype)) {
    throw ArgumentError(strformat("{} does not hold real numbers", to_string(dtype)));
  }
  return nearest_integer(dtype, value);
}

Ref<Tensor> from_doubles(DataType dtype, Span<int64_t> dims, Span<double> values) {
  if (values.size() != element_count(dims)) {
    throw ArgumentError(
        strformat("{} values do not fit the shape {}", values.size(), dims_to_string(dims)));
  }
  std::string bytes(byte_size(dtype, values.size()), '\0');
  const MutableBytes data = std::as_writable_bytes(std::span(bytes));
  const unsigned bits = bit_width(dtype);
  for (size_t i = 0; i < values.size(); ++i) {
    put_element(data, i, bits, double_to_element(dtype, values[i]));
  }
  return Tensor::from_buffer(dtype, dims, Buffer::own(std::move(bytes)));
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
