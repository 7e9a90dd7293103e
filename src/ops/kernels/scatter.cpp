// Operators that overwrite parts of a tensor.

#include <cstring>

#include "ops/kernels/numbers.h"
#include "ops/kernels/positions.h"
#include "ops/kernels/table.h"

namespace onnxkit::kernels {
namespace {

constexpr const char* kLargeMean = "its terms are too large to average exactly";

Array overwrite_rows(Context& context, const Selection& selection) {
  Array result = context.copy(context.array(0));
  const size_t columns = selection.row_size;
  std::vector<uint8_t> is_written(result.count / columns);
  const Array& updates = context.array(2);
  visit_width(result.width, [&]<typename T>(T) {
    const T* update = updates.elements<T>();
    T* rows = result.places<T>();
    for (const int64_t row : selection.rows) {
      T* place = rows + row * columns;
      if (std::exchange(is_written[row], 1) != 0) {
        require_defined(std::memcmp(place, update, columns * sizeof(T)) == 0,
                        "it writes different values to one place");
      }
      if (columns == 1) {
        *place = *update;
      } else {
        std::copy_n(update, columns, place);
      }
      update += columns;
    }
  });
  return result;
}

template <typename T>
Array combine_rows(Context& context, const Selection& selection, std::string_view reduction) {
  T (*combine)(T, T) = nullptr;
  if (reduction == "add") combine = kPlus;
  if (reduction == "mul") combine = kTimes;
  if (reduction == "max") combine = kLarger;
  if (reduction == "min") combine = kSmaller;
  require(combine != nullptr, "its reduction is not known");
  const bool is_ordered = reduction == "max" || reduction == "min";

  const Array& data = context.array(0);
  std::vector<T> values = numbers_of<T>(context, data);
  const std::vector<T> updates = numbers_of<T>(context, context.array(2));
  const T* update = updates.data();
  for (const int64_t row : selection.rows) {
    for (T& value : std::span(values).subspan(row * selection.row_size, selection.row_size)) {
      value = combine(value, *update++);
      require_defined(!is_ordered || !std::isnan(value), kUnorderedNan);
    }
  }
  return array_of(context, data.dtype, data.dims, values);
}

// The old value counts as one of the terms. Integers round down.
Array average_rows(Context& context, const Selection& selection) {
  const Array& data = context.array(0);
  require(data.dtype != DataType::kBool, kMixedTypes);
  const bool is_whole = is_integer(data.dtype);
  const double bound = is_whole ? 0x1p52 : HUGE_VAL;
  std::vector<double> sums = numbers_of<double>(context, data);
  const std::vector<double> updates = numbers_of<double>(context, context.array(2));
  const size_t columns = selection.row_size;
  context.reserve(sums.size() / columns, sizeof(double));
  std::vector<double> counts(sums.size() / columns, 1);
  for (const int64_t row : selection.rows) ++counts[row];
  for (size_t i = 0; i < updates.size(); ++i) {
    double& sum = sums[selection.rows[i / columns] * columns + i % columns];
    require_defined(std::fabs(sum) + std::fabs(updates[i]) < bound, kLargeMean);
    sum += updates[i];
  }
  for (size_t i = 0; i < sums.size(); ++i) {
    require_defined(!is_whole || std::fabs(sums[i]) < bound, kLargeMean);
    const double mean = sums[i] / counts[i / columns];
    sums[i] = is_whole ? std::floor(mean) : mean;
  }
  return array_of(context, data.dtype, data.dims, sums);
}

template <Selection (*kSelect)(Context&)>
void scatter(Context& context) {
  const Selection selection = kSelect(context);
  require(context.dtype(2) == context.dtype(0), kMixedTypes);
  require(context.tensor(2).element_count() == selection.rows.size() * selection.row_size, kMisfit);
  const std::string_view reduction = context.string_attr("reduction", "none");
  if (reduction == "none") return context.set_output(overwrite_rows(context, selection));
  if (reduction == "mean") return context.set_output(average_rows(context, selection));
  visit_wide_type(context.dtype(0), [&]<typename T>(T) {
    context.set_output(combine_rows<T>(context, selection, reduction));
  });
}

void tensor_scatter(Context& context) {
  Array result = context.copy(context.array(0));
  const Array& update = context.array(1);
  const size_t axis = normalize_axis(context.int_attr("axis"), result.rank());
  require(axis > 0 && update.rank() == result.rank(), kMisfit);
  require(update.dtype == result.dtype, kMixedTypes);
  const std::string_view mode = context.string_attr("mode");
  require(mode == "linear" || mode == "circular", "its mode is not known");
  const AxisSplit to(result.dims, axis);
  const AxisSplit from(update.dims, axis);
  const Sizes starts = context.has_input(2) ? context.integers(2) : Sizes(result.dims[0]);
  require(from.outer == to.outer && from.inner == to.inner && from.size <= to.size &&
              std::ssize(starts) == result.dims[0],
          kMisfit);
  for (size_t outer = 0; outer < to.outer; ++outer) {
    const int64_t start = starts[outer / (to.outer / starts.size())];
    require_defined(start >= 0 && (mode == "circular" || start + from.size <= to.size),
                    "an index is out of range");
    for (size_t i = 0; i < from.size; ++i) {
      std::memcpy(result.place((outer * to.size + (start + i) % to.size) * to.inner),
                  update.at((outer * from.size + i) * to.inner), to.inner * result.width);
    }
  }
  context.set_output(result);
}

}  // namespace

void add_scatter_kernels(Table& table) {
  table.add("Scatter", scatter<select_elements>);
  table.add("ScatterElements", scatter<select_elements>);
  table.add("ScatterND", scatter<select_tuples>);
  table.add("TensorScatter", tensor_scatter);
}

}  // namespace onnxkit::kernels
