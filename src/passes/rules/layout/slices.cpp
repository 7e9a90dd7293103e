// Slices and Gathers with their neighbours.

#include <algorithm>
#include <limits>

#include "ops/arguments.h"
#include "passes/rules/building.h"
#include "passes/rules/layout/operators.h"
#include "passes/rules/layout/pieces.h"
#include "passes/rules/layout/rules.h"
#include "passes/rules/layout/views.h"

namespace onnxkit {
namespace {

// No size reaches it.
constexpr int64_t kBeyondAnySize = std::numeric_limits<int32_t>::max();
constexpr uint64_t kMostReshapedIndices = 4096;

std::optional<std::vector<AxisSlice>> constant_slices(const Node& node, Rewriter& rewriter) {
  auto slices = slices_of(rewriter.call(node));
  const auto is_constant = [](const AxisSlice& slice) {
    return slice.start.is_number() && slice.end.is_number() && slice.step.is_number();
  };
  return slices && std::ranges::all_of(*slices, is_constant) ? slices : std::nullopt;
}

std::optional<AxisSlice> nested_in_fixed_size(const AxisSlice& inner, const AxisSlice& outer,
                                              const Expr& size) {
  const auto a = slice_range(inner, size);
  const auto b = a ? slice_range(outer, a->count) : std::nullopt;
  if (!b || b->count == 0) return std::nullopt;
  const int64_t first = a->first + b->first * a->step;
  const int64_t step = b->count > 1 ? a->step * b->step : 1;
  const int64_t end = first + (b->count - 1) * step + (step > 0 ? 1 : -1);
  return AxisSlice{inner.axis, first, end < 0 ? std::numeric_limits<int64_t>::min() : end, step};
}

// Both must count their starts from the front, and one end must be the nearer at every size.
std::optional<AxisSlice> nested_in_any_size(const AxisSlice& inner, const AxisSlice& outer) {
  const auto bounded = [](const Expr& index) {
    return std::clamp(*index.number(), -kBeyondAnySize, kBeyondAnySize);
  };
  const int64_t offset = bounded(inner.start);
  const int64_t inner_end = bounded(inner.end);
  const int64_t outer_end = bounded(outer.end);
  if (inner.step != 1 || bounded(outer.step) < 1 || offset < 0 || bounded(outer.start) < 0) {
    return std::nullopt;
  }
  Expr end;
  if (outer_end == kBeyondAnySize) {
    end = inner.end;
  } else if (outer_end >= 0 && inner_end >= 0) {
    end = std::min(inner_end, offset + outer_end);
  } else if (outer_end < 0 && (inner_end < 0 || inner_end == kBeyondAnySize)) {
    end = outer_end + std::min<int64_t>(inner_end, 0);
  } else {
    return std::nullopt;
  }
  return AxisSlice{inner.axis, offset + bounded(outer.start), end, outer.step};
}

// The shape that indices need for a Gather along `axis` of `from` to give `to`.
std::optional<std::vector<int64_t>> index_shape(std::span<const Expr> from, size_t axis,
                                                std::span<const Expr> to,
                                                const Rewriter& rewriter) {
  const size_t after = from.size() - axis - 1;
  if (to.size() < axis + after || !proves_equal_dims(from.first(axis), to.first(axis), rewriter) ||
      !proves_equal_dims(from.last(after), to.last(after), rewriter)) {
    return std::nullopt;
  }
  const auto middle = to.subspan(axis, to.size() - axis - after);
  return Fact::tensor(DataType::kInt64, Dims(middle.begin(), middle.end())).static_shape();
}

// The indices of a Gather, or the one position of a Slice.
std::optional<std::vector<int64_t>> selected_indices(const Node& node, size_t& axis,
                                                     Rewriter& rewriter) {
  if (node.op().is("Gather")) {
    const Tensor* indices = rewriter.constant(node.input(1));
    if (!indices || indices->element_count() > kMostReshapedIndices) return std::nullopt;
    axis = axis_of(node, rewriter);
    return rewriter.call(node).ints(1);
  }
  const auto piece = piece_of(node, rewriter);
  if (!piece || piece->end - piece->first != 1) return std::nullopt;
  axis = piece->axis;
  if (!rewriter.proves_equal((*rewriter.shape(node.output()))[axis], 1)) return std::nullopt;
  const Expr& size = (*rewriter.shape(node.input(0)))[axis];
  const auto index = (piece->first.is_number() ? piece->first : piece->first - size).number();
  return index ? std::optional(std::vector{*index}) : std::nullopt;
}

}  // namespace

// Slice(Slice(x)) -> Slice(x)
//
// An inner Slice with other readers is skipped only by a Slice with steps, as in x[::2][:, 1::2].
// Others may yet become a Split.
bool merge_slices(const Node& node, Rewriter& rewriter) {
  const Node* inner = rewriter.producer(node.input(0), "Slice");
  auto slices = inner ? constant_slices(*inner, rewriter) : std::nullopt;
  const auto outer = slices ? constant_slices(node, rewriter) : std::nullopt;
  const auto has_step = [](const AxisSlice& slice) { return slice.step != 1; };
  if (!outer || !(std::ranges::any_of(*outer, has_step) || rewriter.has_one_use(node.input(0)))) {
    return false;
  }
  for (const AxisSlice& slice : *outer) {
    const auto twin = std::ranges::find(*slices, slice.axis, &AxisSlice::axis);
    if (twin == slices->end()) {
      slices->push_back(slice);
      continue;
    }
    const Expr& size = (*rewriter.shape(inner->input(0)))[slice.axis];
    const auto both = size.is_number() ? nested_in_fixed_size(*twin, slice, size)
                                       : nested_in_any_size(*twin, slice);
    if (!both) return false;
    *twin = *both;
  }
  std::ranges::sort(*slices, {}, &AxisSlice::axis);
  return rewriter.replace(node, add_slice(inner->input(0), *slices, rewriter));
}

// Unsqueeze(Gather(x, 3))  -> Gather(x, [3])
// Squeeze(Slice(x, 3, 4))  -> Gather(x, 3)
//
// Legal if the reshape changes only the axes that come from the indices.
bool reshape_selection(const Node& node, Rewriter& rewriter) {
  const Node* inner = rewriter.producer(node.input(0));
  if (!inner || !(inner->op().is("Gather") || inner->op().is("Slice"))) return false;
  const Dims* from = rewriter.shape(inner->input(0));
  const Dims* to = rewriter.shape(node.output());
  if (!from || !to || !rewriter.has_one_use(node.input(0))) return false;
  size_t axis = 0;
  const auto indices = selected_indices(*inner, axis, rewriter);
  const auto sizes = indices ? index_shape(*from, axis, *to, rewriter) : std::nullopt;
  if (!sizes ||
      product(Dims(sizes->begin(), sizes->end())) != static_cast<int64_t>(indices->size())) {
    return false;
  }
  Value* picks = rewriter.add_constant(Tensor::from_values<int64_t>(*sizes, *indices), "indices");
  return rewriter.replace(node, "Gather", {inner->input(0), picks},
                          {Attr::of_int("axis", static_cast<int64_t>(axis))});
}

}  // namespace onnxkit
