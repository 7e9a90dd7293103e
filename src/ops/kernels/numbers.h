#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <type_traits>

#include "onnxkit/tensor/elements.h"
#include "ops/kernels/context.h"

// Arithmetic is done in one of three wide types: double, int64_t or uint64_t. Narrowing an integer
// wraps. A double has more than twice the digits of a float, so +, -, *, / and sqrt round to what
// they would give in the narrow type.

namespace onnxkit::kernels {

/// Elements that are widened at a time.
inline constexpr size_t kChunk = 512;

/// Doubles hold every integer below it. ONNX Runtime computes some integer operators in doubles.
inline constexpr double kLargestExact = 0x1p53;

template <typename T>
inline constexpr bool kIsReal = std::is_same_v<T, double>;

/// Any real type can be read and written as double; only integers and bool as integers. A double
/// that is written to an integer loses its fraction, and must fit.
void read_numbers(const Array& array, size_t first, std::span<double> out);
void read_numbers(const Array& array, size_t first, std::span<int64_t> out);
void read_numbers(const Array& array, size_t first, std::span<uint64_t> out);
void write_numbers(Array& array, size_t first, std::span<const double> in, Rounding rounding = {});
void write_numbers(Array& array, size_t first, std::span<const int64_t> in);
void write_numbers(Array& array, size_t first, std::span<const uint64_t> in);

template <typename T>
std::vector<T> numbers_of(Context& context, const Array& array) {
  context.reserve(array.count, sizeof(T));
  std::vector<T> numbers(array.count);
  read_numbers(array, 0, std::span(numbers));
  return numbers;
}

template <typename T>
Array array_of(Context& context, DataType dtype, Span<int64_t> dims,
               const std::vector<T>& numbers) {
  Array result = context.allocate(dtype, dims);
  require(result.count == numbers.size(), kMisfit);
  write_numbers(result, 0, std::span(numbers));
  return result;
}

/// For operators whose treatment of infinity and NaN follows from how a runtime computes them.
inline std::vector<double> finite_numbers_of(Context& context, const Array& array) {
  std::vector<double> numbers = numbers_of<double>(context, array);
  require_defined(std::ranges::all_of(numbers, [](double x) { return std::isfinite(x); }),
                  "runtimes differ on what it makes of numbers that are not finite");
  return numbers;
}

/// An output, in the type and the shape that were inferred.
inline void set_numbers(Context& context, const std::vector<double>& numbers, size_t index = 0) {
  context.set_output(
      array_of(context, context.output_dtype(index), context.output_dims(index), numbers), index);
}

/// Of an input with one element.
template <typename T>
T number_of(Context& context, size_t index) {
  require(context.tensor(index).element_count() == 1, kMisfit);
  return numbers_of<T>(context, context.array(index)).front();
}

/// Calls `visit` with a value of the wide type for `dtype`.
template <typename Visit>
void visit_wide_type(DataType dtype, const Visit& visit) {
  if (is_floating_point(dtype)) return visit(double{});
  return dtype == DataType::kUint64 ? visit(uint64_t{}) : visit(int64_t{});
}

// --- Arithmetic that wraps, and that passes NaN on. ---

template <typename T>
using Wrapping = std::conditional_t<kIsReal<T>, double, uint64_t>;

inline constexpr auto kPlus = []<typename T>(T a, T b) {
  return static_cast<T>(static_cast<Wrapping<T>>(a) + static_cast<Wrapping<T>>(b));
};
inline constexpr auto kMinus = []<typename T>(T a, T b) {
  return static_cast<T>(static_cast<Wrapping<T>>(a) - static_cast<Wrapping<T>>(b));
};
inline constexpr auto kTimes = []<typename T>(T a, T b) {
  return static_cast<T>(static_cast<Wrapping<T>>(a) * static_cast<Wrapping<T>>(b));
};
inline constexpr auto kNegative = []<typename T>(T a) {
  return static_cast<T>(-static_cast<Wrapping<T>>(a));
};
inline constexpr auto kMagnitude = []<typename T>(T a) {
  if constexpr (kIsReal<T>) return std::fabs(a);
  return a > 0 ? a : kNegative(a);
};
inline constexpr auto kLarger = []<typename T>(T a, T b) { return a < b || std::isnan(b) ? b : a; };
inline constexpr auto kSmaller = []<typename T>(T a, T b) {
  return b < a || std::isnan(b) ? b : a;
};

// --- Elementwise loops. ---

/// An input of an elementwise operator, read as `T` in the shape of the result.
template <typename T>
class Operand {
 public:
  Operand(Context& context, const Array& array, Span<int64_t> dims)
      : array_(array.count == 1 ? array : context.broadcast(array, dims)) {
    if (array_.count != 1) return;
    read_numbers(array_, 0, std::span(chunk_).first(1));
    std::fill_n(chunk_.begin(), std::min<uint64_t>(kChunk, element_count(dims)), T(chunk_[0]));
  }

  /// At most kChunk elements, valid until the next call.
  const T* read(size_t first, size_t count) {
    if (array_.count == 1) return chunk_.data();
    if (array_.dtype == kDataTypeOf<T>) return array_.elements<T>() + first;
    read_numbers(array_, first, std::span(chunk_).first(count));
    return chunk_.data();
  }

 private:
  Array array_;
  std::array<T, kChunk> chunk_;
};

/// An array like the node's output, with `function` of the operands' elements.
template <typename Function, typename... T>
Array map_operands(Context& context, Span<int64_t> dims, const Function& function,
                   Operand<T>... operands) {
  using Result = std::invoke_result_t<Function, T...>;
  constexpr bool kIsTest = std::is_same_v<Result, bool>;
  Array result = context.allocate(kIsTest ? DataType::kBool : context.output_dtype(), dims);
  for (size_t first = 0; first < result.count; first += kChunk) {
    const size_t count = std::min(kChunk, result.count - first);
    const auto fill = [&](Result* out, const T*... in) {
      for (size_t i = 0; i < count; ++i) out[i] = function(in[i]...);
    };
    if constexpr (kIsTest) {
      fill(result.places<bool>() + first, operands.read(first, count)...);
    } else {
      std::array<Result, kChunk> chunk;
      fill(chunk.data(), operands.read(first, count)...);
      write_numbers(result, first, std::span<const Result>(chunk.data(), count));
    }
  }
  return result;
}

template <typename T, typename Function>
void map_input(Context& context, const Function& function) {
  const Array& x = context.array(0);
  context.set_output(map_operands(context, x.dims, function, Operand<T>(context, x, x.dims)));
}

template <typename A, typename B = A, typename Function>
Array map_pair(Context& context, const Array& a, const Array& b, const Function& function) {
  require_defined(context.int_attr("broadcast", 0) == 0 || !context.attr("axis"),
                  "it broadcasts as opsets before 7 did");
  const Sizes dims = context.output_dims();
  return map_operands(context, dims, function, Operand<A>(context, a, dims),
                      Operand<B>(context, b, dims));
}

/// The kernel for a function of one number of any type.
template <auto kFunction>
void unary(Context& context) {
  visit_wide_type(context.dtype(0), [&]<typename T>(T) { map_input<T>(context, kFunction); });
}

/// The kernel for a function of two numbers of any type, applied from left to right.
template <auto kFunction>
void binary(Context& context) {
  Array result = context.array(0);
  for (size_t i = 1; i < context.input_count(); ++i) {
    require(context.dtype(i) == result.dtype, kMixedTypes);
    visit_wide_type(result.dtype, [&]<typename T>(T) {
      result = map_pair<T>(context, result, context.array(i), kFunction);
    });
  }
  context.set_output(result);
}

}  // namespace onnxkit::kernels
