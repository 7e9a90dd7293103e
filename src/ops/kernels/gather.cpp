// Operators that pick elements by index or by a condition.

#include "ops/kernels/numbers.h"
#include "ops/kernels/positions.h"
#include "ops/kernels/table.h"

namespace onnxkit::kernels {
namespace {

void gather(Context& context) {
  const Span<int64_t> dims = context.tensor(0).dims();
  const size_t axis = normalize_axis(context.int_attr("axis"), dims.size());
  require_defined(context.dtype(0) != DataType::kString || AxisSplit(dims, axis).inner == 1,
                  "ONNX Runtime gathers only the first string of each row");
  Sizes positions = context.integers(1);
  for (int64_t& position : positions) position = checked_index(position, dims[axis]);
  context.set_output(
      Context::reshape(context.take_from_input(0, axis, positions), context.output_dims()));
}

template <Selection (*kSelect)(Context&)>
void gather_rows(Context& context) {
  const Selection selection = kSelect(context);
  const Array& data = context.array(0);
  const auto columns = static_cast<int64_t>(selection.row_size);
  const Array matrix =
      Context::reshape(data, {static_cast<int64_t>(data.count) / columns, columns});
  context.set_output(
      Context::reshape(context.take(matrix, 0, selection.rows), context.output_dims()));
}

void compress(Context& context) {
  Array data = context.array(0);
  if (!context.attr("axis")) data = Context::reshape(data, {static_cast<int64_t>(data.count)});
  const size_t axis = normalize_axis(context.int_attr("axis", 0), data.rank());
  const Sizes condition = context.integers(1);
  Sizes positions;
  for (int64_t i = 0; i < std::ssize(condition); ++i) {
    if (condition[i] != 0) positions.push_back(checked_index(i, data.dims[axis]));
  }
  context.set_output(context.take(data, axis, positions));
}

void non_zero(Context& context) {
  const Array& data = context.array(0);
  require_defined(data.rank() > 0, "runtimes differ on its shape for a scalar");
  const std::vector<double> values = numbers_of<double>(context, data);
  const int64_t found = std::ssize(values) - std::ranges::count(values, 0.0);
  Array result = context.allocate(DataType::kInt64, {std::ssize(data.dims), found});
  int64_t* column = result.places<int64_t>();
  Cursor cursor(data.dims, row_major(data.dims));
  for (const double value : values) {
    if (value != 0) {
      for (size_t axis = 0; axis < data.rank(); ++axis) column[axis * found] = cursor.index()[axis];
      ++column;
    }
    cursor.advance();
  }
  context.set_output(result);
}

void where(Context& context) {
  Array result = context.allocate_output();
  require(context.dtype(0) == DataType::kBool && context.dtype(1) == result.dtype &&
              context.dtype(2) == result.dtype,
          kMixedTypes);
  const auto branch = [&](size_t index) {
    const Array& array = context.array(index);
    return array.count == 1 ? array : context.broadcast(array, result.dims);
  };
  const Array condition = context.broadcast(context.array(0), result.dims);
  const Array x = branch(1);
  const Array y = branch(2);
  visit_width(result.width, [&]<typename T>(T) {
    const T* branches[] = {y.elements<T>(), x.elements<T>()};
    const size_t masks[] = {y.count == 1 ? 0 : SIZE_MAX, x.count == 1 ? 0 : SIZE_MAX};
    const uint8_t* flags = condition.elements<uint8_t>();
    T* out = result.places<T>();
    for (size_t i = 0, count = result.count; i < count; ++i) {
      const size_t chosen = flags[i] != 0 ? 1 : 0;
      out[i] = branches[chosen][i & masks[chosen]];
    }
  });
  context.set_output(result);
}

}  // namespace

void add_gather_kernels(Table& table) {
  table.add("Compress", compress);
  table.add("Gather", gather);
  table.add("GatherElements", gather_rows<select_elements>);
  table.add("GatherND", gather_rows<select_tuples>);
  table.add("NonZero", non_zero);
  table.add("Where", where);
}

}  // namespace onnxkit::kernels
