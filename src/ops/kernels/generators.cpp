// Operators that make a tensor from sizes.

#include <cstring>

#include "ops/arguments.h"
#include "ops/kernels/numbers.h"
#include "ops/kernels/table.h"

namespace onnxkit::kernels {
namespace {

void shape(Context& context) {
  const Span<int64_t> dims = context.tensor(0).dims();
  const auto [first, end] = shape_axes(context, dims.size());
  const Span<int64_t> part = dims.subspan(first, end - first);
  context.set_output(Tensor::from_values<int64_t>({std::ssize(part)}, part));
}

void size(Context& context) {
  const auto count = static_cast<int64_t>(context.tensor(0).element_count());
  context.set_output(Tensor::from_values<int64_t>({}, {count}));
}

void constant_of_shape(Context& context) {
  const Sizes dims = context.output_dims();
  const Tensor* value = context.tensor_attr("value");
  context.set_output(value ? context.broadcast(Context::reshape(context.load(*value), {}), dims)
                           : context.zeros(DataType::kFloat, dims));
}

void eye_like(Context& context) {
  Array result = context.zeros(context.output_dtype(), context.output_dims());
  require(result.rank() == 2, kMisfit);
  const int64_t rows = result.dims[0];
  const int64_t columns = result.dims[1];
  const int64_t shift = std::clamp(context.int_attr("k"), -rows, columns);
  const int64_t row = std::max<int64_t>(-shift, 0);
  const int64_t column = std::max<int64_t>(shift, 0);
  copy_box({std::min(rows - row, columns - column)},
           array_of(context, result.dtype, {}, std::vector{1.0}), {{0}}, result,
           {{columns + 1}, row * columns + column});
  context.set_output(result);
}

void one_hot(Context& context) {
  const Array& values = context.array(2);
  require(values.count == 2, kMisfit);
  const Sizes dims = context.output_dims();
  Array result = context.extract(values, dims, broadcast_layout({}, dims));
  const AxisSplit split(dims, normalize_axis(context.int_attr("axis"), dims.size()));
  const std::vector<double> indices = numbers_of<double>(context, context.array(0));
  require(indices.size() == split.outer * split.inner, kMisfit);
  const auto depth = static_cast<double>(split.size);
  for (size_t i = 0; i < indices.size(); ++i) {
    const double index = indices[i];
    require_defined(index == std::trunc(index), "runtimes differ on an index that is not whole");
    require_defined(index >= 0 || context.opset() >= 11, "an index is out of range");
    if (index < -depth || index >= depth) continue;
    const auto position = static_cast<size_t>(index < 0 ? index + depth : index);
    std::memcpy(
        result.place((i / split.inner * split.size + position) * split.inner + i % split.inner),
        values.at(1), result.width);
  }
  context.set_output(result);
}

// In doubles, as ONNX Runtime counts. Integers that would lose digits that way are declined.
int64_t range_length(Context& context) {
  const auto start = number_of<double>(context, 0);
  const auto limit = number_of<double>(context, 1);
  const auto delta = number_of<double>(context, 2);
  const double length = std::max(std::ceil((limit - start) / delta), 0.0);
  require_defined(delta != 0 && length < kLargestExact, "its length is not defined");
  require_defined(
      !is_integer(context.dtype(0)) || std::fabs(start) + std::fabs(limit) < kLargestExact,
      "runtimes differ on the length of a range of integers that are this large");
  return static_cast<int64_t>(length);
}

// ONNX Runtime adds the step again and again, and the specification multiplies it.
void require_no_drift(const std::vector<double>& values, double delta) {
  constexpr double kTolerance = 1e-6;
  if (values.empty()) return;
  const double allowed = kTolerance * std::max(std::fabs(values.front()), std::fabs(values.back()));
  auto sum = static_cast<float>(values.front());
  for (const double value : values) {
    require_defined(std::fabs(sum - value) <= allowed,
                    "runtimes differ on how the rounding of its steps adds up");
    sum += static_cast<float>(delta);
  }
}

void range(Context& context) {
  const int64_t length = range_length(context);
  const DataType dtype = context.dtype(0);
  context.reserve(length, sizeof(double));
  visit_wide_type(dtype, [&]<typename T>(T) {
    const T start = number_of<T>(context, 0);
    const T delta = number_of<T>(context, 2);
    std::vector<T> values(length);
    for (int64_t i = 0; i < length; ++i) values[i] = kPlus(start, kTimes(static_cast<T>(i), delta));
    if constexpr (kIsReal<T>) {
      if (dtype != DataType::kDouble) require_no_drift(values, delta);
    }
    context.set_output(array_of(context, dtype, {length}, values));
  });
}

}  // namespace

void add_generator_kernels(Table& table) {
  table.add("ConstantOfShape", constant_of_shape);
  table.add("EyeLike", eye_like);
  table.add("OneHot", one_hot);
  table.add("Range", range);
  table.add("Shape", shape);
  table.add("Size", size);
}

}  // namespace onnxkit::kernels
