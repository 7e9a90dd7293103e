// Operators that move elements of any type. Most only make another view of them.

#include <algorithm>

#include "fixed/engine/kernels/kernel.h"
#include "ops/arguments.h"

namespace onnxkit::fixed::exact {
namespace {

bool identity(Call& call) { return call.give(call.input(0)); }

bool constant(Call& call) {
  const auto attrs = call.node.attrs();
  const Ref<Tensor> tensor = attrs.size() == 1 ? tensor_of_constant(*attrs[0]) : nullptr;
  if (!tensor) throw ShapeError("it needs exactly one value");
  return call.give(to_view(call.space, *tensor));
}

bool shape(Call& call) {
  const Sizes& dims = call.input(0).dims;
  const auto [first, end] = shape_axes(call.attrs(), dims.size());
  const auto part = std::span(dims).subspan(first, std::max(first, end) - first);
  return call.give(
      to_view(call.space, Array::from_values<int64_t>({std::ssize(part)}, Span<int64_t>(part))));
}

bool reshape(Call& call) {
  const View& data = call.input(0);
  const auto dims = Inference(call, 1).dims();
  if (!dims || element_count(*dims) != static_cast<uint64_t>(data.count())) return false;
  auto result = try_reshape(data, *dims);
  if (!result) result = try_reshape(duplicate(call.space, data), *dims);
  return result && call.give(std::move(*result));
}

bool expand(Call& call) {
  const auto dims = Inference(call, 1).dims();
  return dims && call.give(broadcast(call.input(0), broadcast_dims(call.input(0).dims, *dims)));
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
  return call.give(std::move(result));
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
  return call.give(std::move(result));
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
  return call.give(std::move(result));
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
  return call.give(std::move(result));
}

}  // namespace

Span<KernelEntry> movement_kernels() {
  static constexpr auto kEntries = std::to_array<KernelEntry>({
      {"Concat", concat},
      {"Constant", constant},
      {"Expand", expand},
      {"Flatten", reshape},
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
