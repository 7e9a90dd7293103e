#include "ops/arguments.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "support/strings.h"

namespace onnxkit {
namespace {

std::vector<int64_t> first_axes(size_t count) {
  std::vector<int64_t> axes(count);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

std::optional<std::vector<Expr>> attr_or_input(const OpCall& call, std::string_view name,
                                               size_t index) {
  if (const auto* list = call.ints_attr(name)) return std::vector<Expr>(list->begin(), list->end());
  if (const Dims* dims = call.shape(index); dims && dims->size() > 1) {
    throw ShapeError(
        strformat("its {} must be a list, but has the shape {}", name, escape(to_string(*dims))));
  }
  return call.elements(index);
}

// Those of Slice and Pad.
std::optional<std::vector<int64_t>> listed_axes(const OpCall& call, size_t count_if_none) {
  constexpr size_t kInput = 3;
  if (const auto* list = call.ints_attr("axes")) return *list;
  return call.has_input(kInput) ? call.ints(kInput) : first_axes(count_if_none);
}

template <typename T>
Ref<Tensor> list_tensor(const std::vector<T>& values) {
  return Tensor::from_values<T>({static_cast<int64_t>(values.size())}, values);
}

}  // namespace

Ref<Tensor> tensor_of_constant(const Attr& attr) {
  const auto is = [&](std::string_view name, AttrType type) {
    return attr.name() == name && attr.type() == type && attr.has_value();
  };
  if (is("value", AttrType::kTensor) || is("sparse_value", AttrType::kSparseTensor)) {
    return &attr.as_tensor();
  }
  if (is("value_int", AttrType::kInt)) return Tensor::from_values<int64_t>({}, {attr.as_int()});
  if (is("value_ints", AttrType::kInts)) return list_tensor(attr.as_ints());
  if (is("value_float", AttrType::kFloat)) {
    return Tensor::from_values<float>({}, {static_cast<float>(attr.as_float())});
  }
  if (is("value_floats", AttrType::kFloats)) {
    return list_tensor(std::vector<float>(attr.as_floats().begin(), attr.as_floats().end()));
  }
  if (is("value_string", AttrType::kString)) return Tensor::from_strings({}, {attr.as_string()});
  if (is("value_strings", AttrType::kStrings)) {
    return Tensor::from_strings({static_cast<int64_t>(attr.as_strings().size())},
                                attr.as_strings());
  }
  return nullptr;
}

std::pair<size_t, size_t> shape_axes(const OpCall& call, size_t rank) {
  const auto count = static_cast<int64_t>(rank);
  const auto clamped = [&](int64_t axis) {
    return static_cast<size_t>(std::clamp<int64_t>(axis < 0 ? axis + count : axis, 0, count));
  };
  const size_t first = clamped(call.int_attr("start", 0));
  return {first, std::max(first, clamped(call.int_attr("end", count)))};
}

std::optional<std::vector<int64_t>> axes_of(const OpCall& call) {
  if (const auto* list = call.ints_attr("axes")) return *list;
  return call.has_input(1) ? call.ints(1) : std::vector<int64_t>();
}

std::vector<size_t> normalize_axes(Span<int64_t> axes, size_t rank) {
  std::vector<size_t> result;
  for (const int64_t axis : axes) {
    const size_t index = normalize_axis(axis, rank);
    if (std::ranges::count(result, index) > 0) {
      throw ShapeError(strformat("axis {} is listed twice", index));
    }
    result.push_back(index);
  }
  return result;
}

std::optional<std::vector<bool>> reduced_axes(const OpCall& call) {
  const Dims* dims = call.shape(0);
  const auto axes = axes_of(call);
  if (!dims || !axes) return std::nullopt;
  std::vector<bool> reduced(dims->size(),
                            axes->empty() && call.int_attr("noop_with_empty_axes", 0) == 0);
  for (const int64_t axis : *axes) reduced[normalize_axis(axis, dims->size())] = true;
  return reduced;
}

std::optional<std::vector<int64_t>> permutation_of(const OpCall& call) {
  const Dims* dims = call.shape(0);
  const auto* listed = call.ints_attr("perm");
  if (!listed) {
    if (!dims) return std::nullopt;
    std::vector<int64_t> reversed = first_axes(dims->size());
    std::ranges::reverse(reversed);
    return reversed;
  }
  std::vector<int64_t> sorted = *listed;
  std::ranges::sort(sorted);
  const size_t rank = dims ? dims->size() : listed->size();
  if (sorted != first_axes(rank)) {
    throw ShapeError(
        strformat("perm {} is no permutation of {} axes", dims_to_string(*listed), rank));
  }
  return *listed;
}

std::optional<std::vector<Expr>> reshape_target(const OpCall& call) {
  return attr_or_input(call, "shape", 1);
}

std::optional<std::vector<AxisSlice>> slices_of(const OpCall& call) {
  const auto starts = attr_or_input(call, "starts", 1);
  const auto ends = attr_or_input(call, "ends", 2);
  const Dims* dims = call.shape(0);
  if (!dims || !starts || !ends) return std::nullopt;
  const size_t count = starts->size();
  const auto axes = listed_axes(call, count);
  const auto steps = call.has_input(4) ? call.elements(4) : std::vector<Expr>(count, 1);
  if (!axes || !steps) return std::nullopt;
  if (ends->size() != count || axes->size() != count || steps->size() != count) {
    throw ShapeError("its starts, ends, axes and steps must be equally long");
  }
  std::vector<AxisSlice> slices;
  for (const size_t axis : normalize_axes(*axes, dims->size())) {
    const size_t i = slices.size();
    if ((*steps)[i] == 0) throw ShapeError("a step cannot be 0");
    slices.push_back({axis, (*starts)[i], (*ends)[i], (*steps)[i]});
  }
  return slices;
}

std::optional<SliceRange> slice_range(const AxisSlice& slice, const Expr& size) {
  if (!slice.start.is_number() || !slice.end.is_number() || !slice.step.is_number() ||
      !size.is_number()) {
    return std::nullopt;
  }
  const int64_t length = *size.number();
  const int64_t step = *slice.step.number();
  int64_t start = *slice.start.number();
  int64_t end = *slice.end.number();
  if (length == 0) return SliceRange{0, step, 0};
  // Going backwards, ONNX Runtime reads the largest integer as "through the first element".
  if (step < 0 && end >= std::numeric_limits<int32_t>::max()) return std::nullopt;
  if (start < 0) start += length;
  if (end < 0) end += length;
  start = std::clamp<int64_t>(start, 0, step > 0 ? length : length - 1);
  end = step > 0 ? std::clamp<int64_t>(end, 0, length) : std::clamp<int64_t>(end, -1, length - 1);
  const bool is_empty = step > 0 ? end <= start : end >= start;
  const int64_t count = is_empty ? 0 : (end - start - (step > 0 ? 1 : -1)) / step + 1;
  return SliceRange{start, count > 1 ? step : 1, count};
}

std::optional<std::vector<Expr>> pads_of(const OpCall& call) {
  const Dims* dims = call.shape(0);
  const auto pads = attr_or_input(call, call.opset() < 2 ? "paddings" : "pads", 1);
  if (!dims || !pads) return std::nullopt;
  const auto axes = listed_axes(call, dims->size());
  if (!axes) return std::nullopt;
  if (pads->size() != 2 * axes->size()) {
    throw ShapeError(strformat("it has {} pads for {} axes", pads->size(), axes->size()));
  }
  std::vector<Expr> all(2 * dims->size(), 0);
  const std::vector<size_t> indices = normalize_axes(*axes, dims->size());
  for (size_t i = 0; i < indices.size(); ++i) {
    all[indices[i]] = (*pads)[i];
    all[indices[i] + dims->size()] = (*pads)[i + indices.size()];
  }
  return all;
}

}  // namespace onnxkit
