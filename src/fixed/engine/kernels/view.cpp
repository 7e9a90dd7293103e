#include "fixed/engine/kernels/view.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "fixed/engine/kernels/chunks.h"
#include "ops/evaluate.h"
#include "support/strings.h"
#include "tensor/recipes/gather_box.h"

namespace onnxkit::fixed::exact {
namespace {

Sizes row_major_strides(const Sizes& dims) {
  Sizes strides(dims.size(), 1);
  if (std::ranges::count(dims, 0) > 0) return strides;  // The other sizes may be of any magnitude.
  for (size_t axis = dims.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * dims[axis];
  return strides;
}

// At least two, and none that can be merged with its neighbour.
std::vector<BoxAxis> axes_to_copy(const View& source, const View& target) {
  std::vector<BoxAxis> axes;
  for (size_t i = 0; i < source.rank(); ++i) {
    BoxAxis axis{source.dims[i], source.strides[i], target.strides[i]};
    if (axis.size == 1) continue;
    if (!axes.empty() && axes.back().source_step == axis.size * axis.source_step &&
        axes.back().target_step == axis.size * axis.target_step) {
      axis.size *= axes.back().size;
      axes.pop_back();
    }
    axes.push_back(axis);
  }
  while (axes.size() < 2) axes.insert(axes.begin(), BoxAxis{1, 0, 0});
  // A transpose is quickest with the axis that the source is contiguous in next to the last.
  const auto contiguous = std::ranges::find(axes.begin(), axes.end() - 1, 1, &BoxAxis::source_step);
  if (contiguous != axes.end() - 1 && axes.back().source_step > 2) {
    std::rotate(contiguous, contiguous + 1, axes.end() - 1);
  }
  return axes;
}

// Rows `first` to `end`, counted through all the axes but the last.
void copy_rows(Span<BoxAxis> axes, int64_t first, int64_t end, const View& source,
               const View& target) {
  const BoxAxis& rows = axes[axes.size() - 2];
  const BoxAxis& columns = axes.back();
  const int64_t width = source.width();
  while (first < end) {
    int64_t from = 0;
    int64_t to = 0;
    int64_t rest = first;
    for (size_t axis = axes.size() - 1; axis-- > 0; rest /= axes[axis].size) {
      from += rest % axes[axis].size * axes[axis].source_step;
      to += rest % axes[axis].size * axes[axis].target_step;
    }
    const int64_t count = std::min(end - first, rows.size - (first % rows.size));
    copy_plane({count, columns.size, rows.source_step, columns.source_step, rows.target_step,
                columns.target_step},
               width, source.data + (from * width), target.data + (to * width));
    first += count;
  }
}

struct MeasureLoop {
  template <int kVectorBytes>
  ONNXKIT_INLINE static void run(const int64_t* values, int64_t count, Tally* tally) {
    uint64_t digits = 0;
    for (int64_t i = 0; i < count; ++i) digits |= digits_of(values[i]);
    tally->digits |= digits;
  }
};

}  // namespace

int64_t View::count() const noexcept {
  uint64_t product = 1;
  for (const int64_t size : dims) product *= static_cast<uint64_t>(size);
  return static_cast<int64_t>(product);
}

bool View::is_dense() const noexcept {
  if (count() == 0) return true;
  int64_t expected = 1;
  for (size_t axis = rank(); axis-- > 0; expected *= dims[axis]) {
    if (dims[axis] != 1 && strides[axis] != expected) return false;
  }
  return true;
}

View allocate(Workspace& space, DataType dtype, Sizes dims) {
  const auto bits = static_cast<unsigned>(bit_width(dtype));
  if (bits < 8 || bits > 64 || !std::has_single_bit(bits)) {
    throw CannotEvaluate(strformat("the exact engine cannot hold {}", to_string(dtype)));
  }
  View view{.dtype = dtype};
  view.owner = space.pool.take(byte_size(dtype, element_count(dims)));
  view.data = view.owner.get();
  view.strides = row_major_strides(dims);
  view.dims = std::move(dims);
  return view;
}

View to_view(Workspace& space, const Array& array) {
  View view = allocate(space, array.dtype(), Sizes(array.dims().begin(), array.dims().end()));
  std::ranges::copy(array.bytes(), view.data);
  measure(space, view);
  return view;
}

View to_view(Workspace& space, const Tensor& tensor) {
  View view = allocate(space, tensor.dtype(), Sizes(tensor.dims().begin(), tensor.dims().end()));
  if (view.count() > 0) tensor.storage()->read(0, {view.data, tensor.byte_size()});
  measure(space, view);
  return view;
}

Array to_array(Workspace& space, const View& view) {
  const View whole = dense(space, view);
  return Array::borrow(whole.dtype, whole.dims, whole.data, whole.owner);
}

Sizes broadcast_dims(Span<int64_t> a, Span<int64_t> b) {
  const Span<int64_t> longer = a.size() < b.size() ? b : a;
  const Span<int64_t> shorter = a.size() < b.size() ? a : b;
  Sizes dims(longer.begin(), longer.end());
  for (size_t i = 0; i < shorter.size(); ++i) {
    int64_t& size = dims[dims.size() - shorter.size() + i];
    if (size == 1) size = shorter[i];
    if (shorter[i] != 1 && shorter[i] != size) {
      throw ShapeError(
          strformat("the shapes {} and {} do not broadcast", dims_to_string(a), dims_to_string(b)));
    }
  }
  return dims;
}

View broadcast(View view, Span<int64_t> dims) {
  if (element_count(dims) == 0) view.is_measured = false;
  for (size_t axis = 0; axis < view.rank(); ++axis) {
    if (view.dims[axis] == 1) view.strides[axis] = 0;
  }
  view.strides.insert(view.strides.begin(), dims.size() - view.rank(), 0);
  view.dims.assign(dims.begin(), dims.end());
  return view;
}

View without_repeats(View view) {
  for (size_t axis = 0; axis < view.rank(); ++axis) {
    if (view.strides[axis] == 0) view.dims[axis] = std::min<int64_t>(view.dims[axis], 1);
  }
  return view;
}

View narrow(View view, size_t axis, int64_t first, int64_t count, int64_t step) {
  view.is_measured &= count == view.dims[axis];
  view.dims[axis] = count;
  if (view.count() == 0) return view;
  view.data += first * view.strides[axis] * view.width();
  view.strides[axis] *= step;
  return view;
}

View merge_axes(View view) {
  size_t kept = 0;
  if (view.count() == 0) view.dims = view.strides = {0};
  for (size_t axis = 0; axis < view.rank(); ++axis) {
    int64_t size = view.dims[axis];
    if (size == 1) continue;
    if (kept > 0 && view.strides[kept - 1] == size * view.strides[axis]) size *= view.dims[--kept];
    view.dims[kept] = size;
    view.strides[kept++] = view.strides[axis];
  }
  view.dims.resize(kept);
  view.strides.resize(kept);
  if (kept == 0) view.dims = view.strides = {1};
  return view;
}

std::optional<View> try_reshape(const View& view, const Sizes& dims) {
  View result = merge_axes(view);
  Sizes strides(dims.size());
  for (size_t axis = dims.size(); axis-- > 0 && view.count() > 0;) {
    if (result.dims.back() == 1 && result.rank() > 1) {
      result.dims.pop_back();
      result.strides.pop_back();
    }
    if (result.dims.back() % dims[axis] != 0) return std::nullopt;
    strides[axis] = result.strides.back();
    result.dims.back() /= dims[axis];
    result.strides.back() *= dims[axis];
  }
  result.dims = dims;
  result.strides = std::move(strides);
  return result;
}

void copy(Workspace& space, const View& source, const View& target) {
  if (source.count() == 0) return;
  const std::vector<BoxAxis> axes = axes_to_copy(source, target);
  const BoxAxis& columns = axes.back();
  const int64_t rows = source.count() / columns.size;
  const int64_t width = source.width();
  if (rows > 1) {
    return space.share(rows, columns.size, [&](int64_t first, int64_t end) {
      copy_rows(axes, first, end, source, target);
    });
  }
  space.share(columns.size, 1, [&](int64_t first, int64_t end) {
    copy_plane({1, end - first, 0, columns.source_step, 0, columns.target_step}, width,
               source.data + (first * columns.source_step * width),
               target.data + (first * columns.target_step * width));
  });
}

View duplicate(Workspace& space, const View& view) {
  View result = allocate(space, view.dtype, view.dims);
  copy(space, view, result);
  result.bits = view.bits;
  result.is_measured = view.is_measured;
  return result;
}

View dense(Workspace& space, const View& view) {
  return view.is_dense() ? view : duplicate(space, view);
}

void measure(Workspace& space, View& view) {
  if (!view.is_int64() || view.is_measured) return;
  const View distinct = without_repeats(view);
  const Source<int64_t> source(distinct, distinct.dims);
  for_chunks(space, distinct.count(), [&](int64_t first, int64_t count, Tally& tally) {
    Chunk spare;
    run_vectorized<MeasureLoop>(source.read(first, count, spare), count, &tally);
  }).describe(view);
}

}  // namespace onnxkit::fixed::exact
