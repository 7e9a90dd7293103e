// Operators that move elements of any type. Most only make another view of them.

#include <algorithm>
#include <cstring>

#include "fixed/engine/kernels/kernel.h"
#include "ops/arguments.h"
#include "ops/kernels/array.h"
#include "support/strings.h"

namespace onnxkit::fixed::exact {
namespace {

bool give(Call& call, View result) {
  call.outputs[0] = std::move(result);
  return true;
}

bool identity(Call& call) { return give(call, call.input(0)); }

bool constant(Call& call) {
  const auto attrs = call.node.attrs();
  const Ref<Tensor> tensor = attrs.size() == 1 ? tensor_of_constant(*attrs[0]) : nullptr;
  if (!tensor) throw ShapeError("it needs exactly one value");
  return give(call, to_view(call.space, *tensor));
}

bool shape(Call& call) {
  const Sizes& dims = call.input(0).dims;
  const auto [first, end] = shape_axes(call.attrs(), dims.size());
  const auto part = std::span(dims).subspan(first, std::max(first, end) - first);
  return give(call, to_view(call.space,
                            Array::from_values<int64_t>({std::ssize(part)}, Span<int64_t>(part))));
}

bool reshape(Call& call) {
  const View& data = call.input(0);
  const auto dims = Inference(call, 1).dims();
  if (!dims || element_count(*dims) != static_cast<uint64_t>(data.count())) return false;
  auto result = try_reshape(data, *dims);
  if (!result) result = try_reshape(duplicate(call.space, data), *dims);
  return result && give(call, std::move(*result));
}

bool expand(Call& call) {
  const auto dims = Inference(call, 1).dims();
  return dims && give(call, broadcast(call.input(0), broadcast_dims(call.input(0).dims, *dims)));
}

bool transpose(Call& call) {
  const View& data = call.input(0);
  const auto order = permutation_of(Inference(call, 1).call());
  if (!order || order->size() != data.rank()) return false;
  View result = data;
  for (size_t axis = 0; const size_t from : normalize_axes(*order, data.rank())) {
    result.dims[axis] = data.dims[from];
    result.strides[axis++] = data.strides[from];
  }
  return give(call, std::move(result));
}

bool slice(Call& call) {
  const auto cuts = slices_of(Inference(call, 1).call());
  if (!cuts) return false;
  View result = call.input(0);
  for (const AxisSlice& cut : *cuts) {
    const auto range = slice_range(cut, result.dims[cut.axis]);
    if (!range) return false;
    result = narrow(std::move(result), cut.axis, range->first, range->count, range->step);
  }
  return give(call, std::move(result));
}

bool concat(Call& call) {
  const View& head = call.input(0);
  const size_t axis = normalize_axis(call.attrs().int_attr("axis"), head.rank());
  Sizes dims = head.dims;
  int64_t total = 0;
  for (const View* part : call.inputs) {
    if (part->rank() != head.rank() || part->dtype != head.dtype) return false;
    dims[axis] = part->dims[axis];
    if (dims != part->dims || __builtin_add_overflow(total, dims[axis], &total)) return false;
  }
  if (call.inputs.size() == 1) return identity(call);
  dims[axis] = total;
  View result = allocate(call.space, head.dtype, dims);
  result.bits = 1;
  for (int64_t first = 0; const View* part : call.inputs) {
    copy(call.space, *part, narrow(result, axis, first, part->dims[axis]));
    first += part->dims[axis];
    result.bits = std::max(result.bits, part->bits);
  }
  return give(call, std::move(result));
}

// One element, to pad with.
std::optional<View> pad_value(const Call& call) {
  const DataType dtype = call.input(0).dtype;
  if (call.has_input(2)) {
    const View& value = call.input(2);
    return value.count() == 1 && value.dtype == dtype ? try_reshape(value, {}) : std::nullopt;
  }
  int64_t zero = 0;
  return to_view(call.space, Array::borrow(dtype, {}, &zero));
}

bool pad(Call& call) {
  if (call.op.opset < 11 || call.attrs().string_attr("mode") != "constant") return false;
  const View& data = call.input(0);
  const Inference inference(call, 1);
  const auto dims = inference.dims();
  const auto pads = pads_of(inference.call());
  const auto value = pad_value(call);
  const auto is_added = [](const Expr& amount) { return amount.number().value_or(-1) >= 0; };
  if (!dims || !pads || !value || !std::ranges::all_of(*pads, is_added)) return false;
  if (*dims == data.dims) return identity(call);

  View result = allocate(call.space, data.dtype, *dims);
  result.bits = std::max(data.bits, value->bits);
  copy(call.space, broadcast(*value, *dims), result);
  View inside = result;
  for (size_t axis = 0; axis < data.rank(); ++axis) {
    inside = narrow(std::move(inside), axis, (*pads)[axis].number().value_or(0), data.dims[axis]);
  }
  copy(call.space, data, inside);
  return give(call, std::move(result));
}

// Dense, with those that count from the end resolved.
View positions_of(const Call& call, int64_t size) {
  View positions = widen(call.space, call.input(1));
  const std::span given(positions.as(), positions.count());
  int64_t least = 0;
  for (const int64_t index : given) {
    if (index < -size || index >= size) {
      throw CannotEvaluate(strformat("the index {} is outside an axis of size {}", index, size));
    }
    least = std::min(least, index);
  }
  if (least == 0) return positions;
  View resolved = allocate(call.space, DataType::kInt64, positions.dims);
  std::ranges::transform(given, resolved.as(), [&](int64_t i) { return i < 0 ? i + size : i; });
  return resolved;
}

// Rows `first` to `end` of a result of shape [outer, count, inner], from [outer, size, inner].
template <typename T>
void gather_rows(const T* data, int64_t size, int64_t inner, const int64_t* positions,
                 int64_t count, int64_t first, int64_t end, T* result) {
  while (first < end) {
    const T* rows = data + (first / count * size * inner);
    const int64_t* next = positions + (first % count);
    const int64_t part = std::min(end - first, count - (first % count));
    T* out = result + (first * inner);
    if (inner == 1) {
      for (int64_t i = 0; i < part; ++i) out[i] = rows[next[i]];
    } else {
      for (int64_t i = 0; i < part; ++i)
        std::copy_n(rows + (next[i] * inner), inner, out + (i * inner));
    }
    first += part;
  }
}

bool gather(Call& call) {
  const View data = dense(call.space, call.input(0));
  const size_t axis = normalize_axis(call.attrs().int_attr("axis"), data.rank());
  const View positions = positions_of(call, data.dims[axis]);
  Sizes dims = data.dims;
  dims.insert(dims.erase(dims.begin() + static_cast<std::ptrdiff_t>(axis)), positions.dims.begin(),
              positions.dims.end());
  View result = allocate(call.space, data.dtype, std::move(dims));
  result.bits = data.bits;
  if (result.count() == 0) return give(call, std::move(result));
  const auto inner = static_cast<int64_t>(kernels::AxisSplit(data.dims, axis).inner);
  call.space.share(result.count() / inner, inner, [&](int64_t first, int64_t end) {
    kernels::visit_width(data.width(), [&]<typename T>(T) {
      gather_rows(data.as<T>(), data.dims[axis], inner, positions.as(), positions.count(), first,
                  end, result.as<T>());
    });
  });
  return give(call, std::move(result));
}

}  // namespace

Span<KernelEntry> movement_kernels() {
  static constexpr auto kEntries = std::to_array<KernelEntry>({
      {"Concat", concat},
      {"Constant", constant},
      {"Expand", expand},
      {"Flatten", reshape},
      {"Gather", gather},
      {"Identity", identity},
      {"Pad", pad},
      {"Reshape", reshape},
      {"Shape", shape},
      {"Slice", slice},
      {"Squeeze", reshape},
      {"Transpose", transpose},
      {"Unsqueeze", reshape},
  });
  return kEntries;
}

}  // namespace onnxkit::fixed::exact
