#include "ops/kernels/positions.h"

#include <algorithm>

#include "ops/kernels/numbers.h"

namespace onnxkit::kernels {

Selection select_elements(Context& context) {
  const Span<int64_t> dims = context.tensor(0).dims();
  const Span<int64_t> box = context.tensor(1).dims();
  const size_t axis = normalize_axis(context.int_attr("axis"), dims.size());
  require(box.size() == dims.size(), kMisfit);
  for (size_t i = 0; i < dims.size(); ++i) require(i == axis || box[i] <= dims[i], kMisfit);

  Layout layout = row_major(dims);
  const int64_t stride = std::exchange(layout.strides[axis], 0);
  Cursor cursor(box, std::move(layout));
  Sizes rows = context.integers(1);
  for (int64_t& row : rows) {
    row = cursor.offset() + checked_index(row, dims[axis]) * stride;
    cursor.advance();
  }
  return {std::move(rows), 1};
}

Selection select_tuples(Context& context) {
  const Span<int64_t> dims = context.tensor(0).dims();
  const Array& indices = context.array(1);
  const auto batch_rank = static_cast<size_t>(context.int_attr("batch_dims", 0));
  require(batch_rank < indices.rank() && batch_rank <= dims.size(), kMisfit);
  const auto length = static_cast<size_t>(indices.dims.back());
  require(length <= dims.size() - batch_rank, kMisfit);
  require(std::ranges::equal(dims.first(batch_rank), std::span(indices.dims).first(batch_rank)),
          kMisfit);
  require_defined(length > 0, "its indices are empty tuples");
  require_defined(context.tensor(0).element_count() > 0, "its data is empty");

  Sizes widened;
  if (indices.dtype != DataType::kInt64) widened = context.integers(1);
  const int64_t* next = widened.empty() ? indices.elements<int64_t>() : widened.data();
  const Span<int64_t> sizes = dims.subspan(batch_rank, length);
  const size_t batches = element_count(dims.first(batch_rank));
  context.reserve(indices.count / length, sizeof(int64_t));
  Sizes rows(indices.count / length);
  const size_t per_batch = rows.size() / batches;
  for (size_t batch = 0; batch < batches; ++batch) {
    for (int64_t& row : std::span(rows).subspan(batch * per_batch, per_batch)) {
      auto position = static_cast<int64_t>(batch);
      for (const int64_t size : sizes) position = position * size + checked_index(*next++, size);
      row = position;
    }
  }
  return {std::move(rows), element_count(dims.subspan(batch_rank + length))};
}

}  // namespace onnxkit::kernels
