#include "ops/kernels/array.h"

#include <algorithm>

#include "ops/kernels/context.h"
#include "tensor/recipes/gather_box.h"
#include "tensor/recipes/vector_code.h"

namespace onnxkit::kernels {
namespace {

void require_inside(Span<int64_t> box, const Layout& layout, const Array& array) {
  require(layout.strides.size() == box.size(), kMisfit);
  int64_t least = layout.offset;
  int64_t most = layout.offset;
  for (size_t axis = 0; axis < box.size(); ++axis) {
    (layout.strides[axis] < 0 ? least : most) += layout.strides[axis] * (box[axis] - 1);
  }
  require(least >= 0 && most < static_cast<int64_t>(array.count), kMisfit);
}

// At least two, with neighbours joined where both layouts run through them evenly.
std::vector<BoxAxis> joined_axes(Span<int64_t> box, const Layout& from, const Layout& to) {
  std::vector<BoxAxis> axes;
  for (size_t i = 0; i < box.size(); ++i) {
    const BoxAxis axis{box[i], from.strides[i], to.strides[i]};
    if (axis.size == 1) continue;
    if (!axes.empty() && axes.back().source_step == axis.source_step * axis.size &&
        axes.back().target_step == axis.target_step * axis.size) {
      axes.back() = {axes.back().size * axis.size, axis.source_step, axis.target_step};
    } else {
      axes.push_back(axis);
    }
  }
  while (axes.size() < 2) axes.insert(axes.begin(), {1, 0, 0});
  return axes;
}

void copy_rows(BoxAxis rows, BoxAxis columns, size_t width, const std::byte* source,
               std::byte* target) {
  const int64_t parts = width > 8 ? 2 : 1;  // A complex128 goes as two halves.
  const Plane plane{rows.size,
                    columns.size,
                    parts * rows.source_step,
                    parts * columns.source_step,
                    parts * rows.target_step,
                    parts * columns.target_step};
  for (int64_t part = 0; part < parts; ++part) {
    copy_plane(plane, width / parts, source + (8 * part), target + (8 * part));
  }
}

}  // namespace

size_t width_of(DataType dtype) {
  require_defined(is_known(dtype), "its element type is not known");
  return dtype == DataType::kString ? sizeof(void*) : (bit_width(dtype) + 7) / 8;
}

AxisSplit::AxisSplit(Span<int64_t> dims, size_t axis)
    : outer(element_count(dims.first(axis))),
      size(dims[axis]),
      inner(element_count(dims.subspan(axis + 1))) {}

Layout row_major(Span<int64_t> dims) {
  Layout layout{Sizes(dims.size())};
  if (std::ranges::count(dims, 0) > 0) return layout;  // The other sizes may overflow.
  int64_t stride = 1;
  for (size_t axis = dims.size(); axis-- > 0;) {
    layout.strides[axis] = stride;
    stride *= dims[axis];
  }
  return layout;
}

Layout broadcast_layout(Span<int64_t> dims, Span<int64_t> target) {
  require(dims.size() <= target.size(), kMisfit);
  const size_t added = target.size() - dims.size();
  Layout layout = row_major(dims);
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    require(dims[axis] == 1 || dims[axis] == target[added + axis], kMisfit);
    if (dims[axis] == 1) layout.strides[axis] = 0;
  }
  layout.strides.insert(layout.strides.begin(), added, 0);
  return layout;
}

void copy_box(Span<int64_t> box, const Array& source, const Layout& from, Array& target,
              const Layout& to) {
  require(source.dtype == target.dtype, kMixedTypes);
  if (std::ranges::count(box, 0) > 0) return;
  require_inside(box, from, source);
  require_inside(box, to, target);

  std::vector<BoxAxis> axes = joined_axes(box, from, to);
  BoxAxis columns = axes.back();
  axes.pop_back();
  BoxAxis rows = axes.back();
  axes.pop_back();
  constexpr int64_t kShortRow = 4;  // Starting such a row costs more than copying it.
  if (columns.size <= kShortRow && rows.size > columns.size) std::swap(rows, columns);

  Sizes planes;
  Layout from_planes{{}, from.offset};
  Layout to_planes{{}, to.offset};
  for (const BoxAxis& axis : axes) {
    planes.push_back(axis.size);
    from_planes.strides.push_back(axis.source_step);
    to_planes.strides.push_back(axis.target_step);
  }
  Cursor reader(planes, std::move(from_planes));
  Cursor writer(planes, std::move(to_planes));
  do {
    copy_rows(rows, columns, source.width, source.at(reader.offset()),
              target.place(writer.offset()));
  } while (reader.advance() && writer.advance());
}

}  // namespace onnxkit::kernels
