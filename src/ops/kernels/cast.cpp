#include <bit>
#include <charconv>

#include "ops/kernels/numbers.h"
#include "ops/kernels/table.h"

namespace onnxkit::kernels {
namespace {

constexpr const char* kBadText = "a string is no number of its type";

Rounding rounding_of(const Context& context) {
  const std::string_view name = context.string_attr("round_mode", "up");
  require(name == "up" || name == "down" || name == "nearest", "its round_mode is not known");
  Rounding rounding{context.int_attr("saturate", 1) != 0};
  if (name == "down") rounding.mode = Rounding::Mode::kDown;
  if (name == "nearest") rounding.mode = Rounding::Mode::kNearest;
  return rounding;
}

// The bits that a double cannot hold are gathered in the last one that it can, so that rounding it
// to a narrower float gives what rounding the integer would.
double rounded_to_odd(uint64_t magnitude) {
  const int dropped = std::max(11 - std::countl_zero(magnitude), 0);
  const uint64_t rest = magnitude & ((uint64_t{1} << dropped) - 1);
  return static_cast<double>((magnitude - rest) | (uint64_t{rest != 0} << dropped));
}

void read_for_cast(const Array& source, size_t first, std::span<double> out, DataType target) {
  if (is_floating_point(source.dtype)) return read_numbers(source, first, out);
  std::array<uint64_t, kChunk> chunk;
  read_numbers(source, first, std::span(chunk).first(out.size()));
  const bool has_sign = is_signed(source.dtype);
  for (size_t i = 0; i < out.size(); ++i) {
    const bool is_negative = has_sign && static_cast<int64_t>(chunk[i]) < 0;
    const uint64_t magnitude = is_negative ? -chunk[i] : chunk[i];
    out[i] =
        target == DataType::kDouble ? static_cast<double>(magnitude) : rounded_to_odd(magnitude);
    if (is_negative) out[i] = -out[i];
  }
}

void require_castable(const Context& context, double value, DataType target, Rounding rounding) {
  if (target == DataType::kFloat8E8M0) {
    require_defined(std::isnan(value) || !std::signbit(value), "float8e8m0 has no sign");
    const bool is_outside = value < 0x1p-127 || value > 0x1p127;
    require_defined(rounding.saturate ? !std::isinf(value) : !is_outside,
                    "runtimes differ on what lies outside the range of float8e8m0");
  } else if (target == DataType::kFloat8E4M3FNUZ || target == DataType::kFloat8E5M2FNUZ) {
    require_defined(!std::isinf(value) || !rounding.saturate || context.opset() >= 24,
                    "runtimes differ on whether infinity saturates before opset 24");
  } else if (bit_width(target) < 8) {
    require_defined(!std::isnan(value), "its type has no NaN");
  }
}

Array cast_numbers(Context& context, const Array& source, DataType target) {
  Array result = context.allocate(target, source.dims);
  const Rounding rounding = rounding_of(context);
  const bool is_small_float = is_floating_point(target) && bit_width(target) <= 8;
  for (size_t first = 0; first < source.count; first += kChunk) {
    const size_t count = std::min(kChunk, source.count - first);
    if (!is_floating_point(source.dtype) && !is_floating_point(target)) {
      std::array<uint64_t, kChunk> chunk;
      read_numbers(source, first, std::span(chunk).first(count));
      write_numbers(result, first, std::span<const uint64_t>(chunk.data(), count));
      continue;
    }
    std::array<double, kChunk> chunk;
    const std::span<double> values(chunk.data(), count);
    read_for_cast(source, first, values, target);
    if (is_small_float) {
      for (const double value : values) require_castable(context, value, target, rounding);
    }
    write_numbers(result, first, values, rounding);
  }
  return result;
}

template <typename T>
T parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  T value{};
  const char* begin = std::to_address(text.begin());
  const char* end = begin + text.size();
  const auto [stop, error] = std::from_chars(begin, end, value);
  require_defined(error == std::errc() && stop == end, kBadText);
  return value;
}

Array parse_strings(Context& context, const Array& source, DataType target) {
  require_defined(target != DataType::kBool, "ONNX does not say which strings are true");
  Array result;
  visit_wide_type(target, [&]<typename T>(T) {
    context.reserve(source.count, sizeof(T));
    std::vector<T> numbers(source.count);
    for (size_t i = 0; i < source.count; ++i) {
      numbers[i] = parse_number<T>(*source.elements<const std::string*>()[i]);
    }
    result = cast_numbers(context, array_of(context, kDataTypeOf<T>, source.dims, numbers), target);
    require_defined(kIsReal<T> || numbers_of<T>(context, result) == numbers, kBadText);
  });
  return result;
}

Array print_integers(Context& context, const Array& source) {
  require_defined(is_integer(source.dtype), "ONNX defines the text of integers only");
  Array result = context.allocate(DataType::kString, source.dims);
  context.reserve(source.count, sizeof(std::string));
  const std::string** next = result.places<const std::string*>();
  for (const int64_t value : numbers_of<int64_t>(context, source)) {
    *next++ = context.keep(is_signed(source.dtype) ? std::to_string(value)
                                                   : std::to_string(static_cast<uint64_t>(value)));
  }
  return result;
}

void cast(Context& context) {
  const Array& source = context.array(0);
  const DataType target = context.output_dtype();
  if (source.dtype == target) return context.set_output(source);
  if (target == DataType::kString) return context.set_output(print_integers(context, source));
  context.set_output(source.dtype == DataType::kString ? parse_strings(context, source, target)
                                                       : cast_numbers(context, source, target));
}

void bit_cast(Context& context) {
  Array result = context.array(0);
  const DataType target = context.output_dtype();
  require(bit_width(target) > 0 && bit_width(target) == bit_width(result.dtype), kMixedTypes);
  if (target == DataType::kBool) {
    for (const std::byte element : result.buffer.bytes) {
      require_defined(element <= std::byte{1}, "a byte is neither true nor false");
    }
  }
  result.dtype = target;
  context.set_output(result);
}

}  // namespace

void add_cast_kernels(Table& table) {
  table.add("BitCast", bit_cast);
  table.add("Cast", cast);
  table.add("CastLike", cast);
}

}  // namespace onnxkit::kernels
