// Operators that cut a box out of a tensor, or put one around it.

#include <algorithm>
#include <cstring>

#include "ops/arguments.h"
#include "ops/kernels/numbers.h"
#include "ops/kernels/table.h"

namespace onnxkit::kernels {
namespace {

// Below this many elements, reading a part of an input saves nothing.
constexpr uint64_t kFewestToReadInPart = uint64_t{1} << 18;

Sizes positions_in(Context& context, const SliceRange& range) {
  context.reserve(range.count, sizeof(int64_t));
  Sizes positions(range.count);
  for (int64_t i = 0; i < range.count; ++i) positions[i] = range.first + i * range.step;
  return positions;
}

void slice(Context& context) {
  const Tensor& data = context.tensor(0);
  const auto slices = slices_of(context);
  require_defined(slices.has_value(), "its bounds are not known");
  std::vector<SliceRange> ranges;
  for (const int64_t size : data.dims()) ranges.push_back({0, 1, size});
  size_t first_cut = ranges.size();
  for (const AxisSlice& cut : *slices) {
    const auto range = slice_range(cut, data.dims()[cut.axis]);
    require_defined(range.has_value(), "runtimes differ on where a backward slice ends");
    ranges[cut.axis] = *range;
    if (range->count < data.dims()[cut.axis]) first_cut = std::min(first_cut, cut.axis);
  }

  Array source;
  if (first_cut < ranges.size() && data.element_count() >= kFewestToReadInPart) {
    source = context.take_from_input(0, first_cut, positions_in(context, ranges[first_cut]));
    ranges[first_cut] = {0, 1, ranges[first_cut].count};
  } else {
    source = context.array(0);
  }
  Sizes box;
  Layout from = row_major(source.dims);
  for (size_t axis = 0; axis < ranges.size(); ++axis) {
    box.push_back(ranges[axis].count);
    from.offset += ranges[axis].first * from.strides[axis];
    from.strides[axis] *= ranges[axis].step;
  }
  const bool is_whole = box == source.dims && from.offset == 0;
  context.set_output(is_whole ? source : context.extract(source, box, from));
}

void split(Context& context) {
  const Array& data = context.array(0);
  const size_t axis = normalize_axis(context.int_attr("axis", 0), data.rank());
  Layout from = row_major(data.dims);
  for (size_t i = 0; i < context.output_count(); ++i) {
    const Sizes box = context.output_dims(i);
    context.set_output(context.extract(data, box, from), i);
    from.offset += box.at(axis) * from.strides[axis];
  }
}

// Copies `source` so that it starts at `corner` of `target`, and drops what falls outside.
void paste(const Array& source, Span<int64_t> corner, Array& target) {
  require(source.rank() == target.rank(), kMisfit);
  Layout from = row_major(source.dims);
  Layout to = row_major(target.dims);
  Sizes box;
  for (size_t axis = 0; axis < source.rank(); ++axis) {
    if (corner[axis] <= -source.dims[axis] || corner[axis] >= target.dims[axis]) return;
    const int64_t cut = std::max<int64_t>(-corner[axis], 0);
    const int64_t added = std::max<int64_t>(corner[axis], 0);
    box.push_back(std::min(source.dims[axis] - cut, target.dims[axis] - added));
    from.offset += cut * from.strides[axis];
    to.offset += added * to.strides[axis];
  }
  copy_box(box, source, from, target, to);
}

Array pad_background(Context& context) {
  const Sizes dims = context.output_dims();
  const DataType dtype = context.dtype(0);
  Array value;
  if (context.has_input(2)) {
    value = Context::reshape(context.array(2), {});
  } else if (context.opset() < 11) {
    value = array_of(context, dtype, {}, std::vector{context.float_attr("value", 0)});
  } else {
    return context.zeros(dtype, dims);
  }
  return context.extract(value, dims, broadcast_layout({}, dims));
}

// Where each element along a padded axis comes from. Negative pads are cut off first.
Sizes padded_positions(Context& context, std::string_view mode, int64_t size, int64_t before,
                       int64_t after) {
  const int64_t first = std::max<int64_t>(-before, 0);
  const int64_t kept = size - first + std::min<int64_t>(after, 0);
  require_defined(kept > 0, "it has no elements to pad with");
  require_defined(mode != "reflect" || std::max(before, after) < kept,
                  "runtimes differ on reflecting more than once");
  Sizes positions = positions_in(context, {-before - first, 1, size + before + after});
  for (int64_t& position : positions) {
    if (mode == "edge") {
      position = std::clamp<int64_t>(position, 0, kept - 1);
    } else if (mode == "wrap") {
      position = (position % kept + kept) % kept;
    } else {
      position = position < kept ? std::abs(position) : 2 * (kept - 1) - position;
    }
    position += first;
  }
  return positions;
}

void pad(Context& context) {
  Array data = context.array(0);
  const size_t rank = data.rank();
  Sizes pads;
  for (const Expr& amount : pads_of(context).value_or(std::vector<Expr>(1))) {
    constexpr int64_t kMost = int64_t{1} << 56;
    const int64_t number = amount.number().value_or(kMost);
    require_defined(number > -kMost && number < kMost, "its pads are out of range");
    pads.push_back(number);
  }
  const std::string_view mode = context.string_attr("mode");
  if (mode == "constant") {
    Array result = pad_background(context);
    paste(data, std::span<const int64_t>(pads).first(rank), result);
    return context.set_output(result);
  }
  require(mode == "edge" || mode == "reflect" || mode == "wrap", "its mode is not known");
  for (size_t axis = 0; axis < rank; ++axis) {
    if (pads[axis] == 0 && pads[axis + rank] == 0) continue;
    data = context.take(
        data, axis,
        padded_positions(context, mode, data.dims[axis], pads[axis], pads[axis + rank]));
  }
  context.set_output(data);
}

void center_crop_pad(Context& context) {
  const Array& data = context.array(0);
  Array result = context.zeros(data.dtype, context.output_dims());
  Sizes corner;
  for (size_t axis = 0; axis < data.rank(); ++axis) {
    corner.push_back((result.dims.at(axis) - data.dims[axis]) / 2);
  }
  paste(data, corner, result);
  context.set_output(result);
}

void trilu(Context& context) {
  Array result = context.copy(context.array(0));
  require(result.rank() >= 2, kMisfit);
  const int64_t rows = result.dims[result.rank() - 2];
  const int64_t columns = result.dims.back();
  const int64_t shift = std::clamp(context.has_input(1) ? context.integer(1) : 0, -rows, columns);
  const bool keeps_upper = context.int_attr("upper") != 0;
  for (int64_t row = 0; row * columns < static_cast<int64_t>(result.count); ++row) {
    const int64_t edge =
        std::clamp<int64_t>(row % rows + shift + (keeps_upper ? 0 : 1), 0, columns);
    std::memset(result.place(row * columns + (keeps_upper ? 0 : edge)), 0,
                (keeps_upper ? edge : columns - edge) * result.width);
  }
  context.set_output(result);
}

}  // namespace

void add_slicing_kernels(Table& table) {
  table.add("CenterCropPad", center_crop_pad);
  table.add("Pad", pad);
  table.add("Slice", slice);
  table.add("Split", split);
  table.add("Trilu", trilu);
}

}  // namespace onnxkit::kernels
