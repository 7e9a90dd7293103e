#include "passes/rules/fusion/parameters.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "onnxkit/tensor/elements.h"
#include "passes/rules/building.h"

namespace onnxkit::fusion {
namespace {

constexpr uint64_t kElementsInABlock = 4096;
// With less than this, only a float weight beyond 10^32 overflows. That is not looked for in more
// than one block, since it would take reading all weights.
constexpr double kHarmlessFactor = 0x1p20;
// A bias would swallow a smaller shift, as in Log(y + 1e-10). A larger one would swallow the bias,
// and adding it and taking it away again is a way to round.
constexpr double kLeastScalarShift = 0x1p-16;
constexpr double kLargestShift = 0x1p10;
constexpr double kLeastNormalHalf = 0x1p-14;

// Below 0 for a type that parameters are not computed for.
double largest_of(DataType dtype) {
  switch (dtype) {
    case DataType::kFloat16:
      return 65504;
    case DataType::kFloat:
      return std::numeric_limits<float>::max();
    case DataType::kDouble:
      return std::numeric_limits<double>::max();
    default:
      return -1;
  }
}

// Holds one block at a time.
double largest_magnitude(const Tensor& tensor) {
  const DataType dtype = tensor.dtype();
  double largest = 0;
  for (uint64_t first = 0; first < tensor.element_count(); first += kElementsInABlock) {
    const uint64_t count = std::min(kElementsInABlock, tensor.element_count() - first);
    std::vector<std::byte> bytes(byte_size(dtype, count));
    tensor.storage()->read(byte_size(dtype, first), bytes);
    const auto block = Tensor::from_buffer(dtype, {static_cast<int64_t>(count)}, {bytes, nullptr});
    for (const double number : to_doubles(*block)) largest = std::max(largest, std::abs(number));
  }
  return largest;
}

bool stays_in_range(const Tensor& weights, const std::vector<double>& factors) {
  const bool is_half = weights.dtype() == DataType::kFloat16;
  const auto is_harmless = [](double factor) { return std::abs(factor) < kHarmlessFactor; };
  if (!is_half && weights.element_count() > kElementsInABlock &&
      std::ranges::all_of(factors, is_harmless)) {
    return true;
  }
  const double largest = largest_magnitude(weights);
  return std::ranges::all_of(factors, [&](double factor) {
    const double size = std::abs(factor);
    const bool loses_digits =
        is_half && size != 0 && size * std::min(largest, 1.0) < kLeastNormalHalf;
    return size * largest <= largest_of(weights.dtype()) && !loses_digits;
  });
}

}  // namespace

bool Affine::scales() const {
  return std::ranges::any_of(scale, [](double number) { return number != 1; });
}

bool Affine::shifts() const {
  return std::ranges::any_of(shift, [](double number) { return number != 0; });
}

std::optional<std::vector<double>> along_axes(const Value* constant, const Value* x, size_t first,
                                              size_t last, const Rewriter& rewriter) {
  const Tensor* tensor = rewriter.constant(constant);
  const Dims* dims = rewriter.shape(x);
  if (!tensor || !dims || last > dims->size() || largest_of(tensor->dtype()) < 0 ||
      !broadcasts_into(constant, x, rewriter)) {
    return std::nullopt;
  }
  const int64_t count = product(std::span(*dims).subspan(first, last - first)).number().value_or(0);
  const auto size = static_cast<size_t>(count);
  if (count < 1 || count > kMostParameters || !rewriter.affords_reading(size)) return std::nullopt;
  if (tensor->element_count() == 1) return std::vector(size, to_doubles(*tensor).front());
  size_t axis = dims->size() - tensor->dims().size();
  for (const int64_t own : tensor->dims()) {
    if (own != 1 && (axis < first || axis >= last)) return std::nullopt;
    ++axis;
  }
  return parameters_of(constant, size, rewriter);
}

Value* variable_operand(const Node& node, const Rewriter& rewriter) {
  if (rewriter.constant(node.input(1))) return node.input(0);
  return rewriter.constant(node.input(0)) && !node.op().is("Div") ? node.input(1) : nullptr;
}

std::optional<Affine> affine_of(const Node& node, size_t first, size_t last,
                                const Rewriter& rewriter) {
  Value* x = variable_operand(node, rewriter);
  const bool comes_first = x == node.input(0);
  const auto numbers = along_axes(node.input(comes_first ? 1 : 0), x, first, last, rewriter);
  if (!numbers) return std::nullopt;
  const bool subtracts = node.op().is("Sub");
  const bool adds = subtracts || node.op().is("Add");
  const bool divides = node.op().is("Div");
  const bool is_scalar = rewriter.constant(node.input(comes_first ? 1 : 0))->element_count() == 1;
  Affine affine{x, {}, {}};
  for (const double number : *numbers) {
    if (adds) {
      const bool is_guard = is_scalar && std::abs(number) < kLeastScalarShift;
      if (is_guard || std::abs(number) > kLargestShift) return std::nullopt;
      affine.scale.push_back(subtracts && !comes_first ? -1 : 1);
      affine.shift.push_back(subtracts && comes_first ? -number : number);
    } else {
      affine.scale.push_back(divides ? 1 / number : number);
      affine.shift.push_back(0);
    }
  }
  return affine;
}

std::optional<std::vector<double>> parameters_of(const Value* value, size_t count,
                                                 const Rewriter& rewriter) {
  if (!value) return std::vector<double>(count);
  const Tensor* tensor = rewriter.constant(value);
  if (!tensor || tensor->element_count() != count || largest_of(tensor->dtype()) < 0 ||
      !rewriter.affords_reading(count)) {
    return std::nullopt;
  }
  return to_doubles(*tensor);
}

Value* add_parameters(DataType dtype, Span<int64_t> dims, const std::vector<double>& numbers,
                      std::string_view name_hint, Rewriter& rewriter) {
  const double largest = largest_of(dtype);
  const auto fits = [&](double number) { return std::abs(number) <= largest; };
  if (!std::ranges::all_of(numbers, fits)) return nullptr;
  return rewriter.add_constant(from_doubles(dtype, dims, numbers), name_hint);
}

std::vector<double> scaled(std::vector<double> numbers, const Affine& affine) {
  for (size_t i = 0; i < numbers.size(); ++i) numbers[i] *= affine.scale[i % affine.scale.size()];
  return numbers;
}

std::vector<double> mapped(std::vector<double> numbers, const Affine& affine) {
  numbers = scaled(std::move(numbers), affine);
  for (size_t i = 0; i < numbers.size(); ++i) numbers[i] += affine.shift[i % affine.shift.size()];
  return numbers;
}

Value* scaled_weights(Value* weights, Span<int64_t> dims, const std::vector<double>& factors,
                      Rewriter& rewriter) {
  const Tensor* tensor = rewriter.constant(weights);
  if (!tensor || tensor->sparse() || !rewriter.affords_copy(weights)) return nullptr;
  Value* scale = add_parameters(tensor->dtype(), dims, factors, "scale", rewriter);
  if (!scale || !stays_in_range(*tensor, factors)) return nullptr;
  return rewriter.fold("Mul", {weights, scale});
}

}  // namespace onnxkit::fusion
