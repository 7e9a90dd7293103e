// Which rule follows the batch through which operator, and the rules that concern single axes.

#include <algorithm>
#include <limits>

#include "onnxkit/tensor/elements.h"
#include "ops/arguments.h"
#include "ops/operator_classes.h"
#include "passes/edit/batch_tracker.h"

namespace onnxkit {
namespace {

constexpr std::string_view kImageOps =
    " AveragePool BatchNormalization Conv ConvInteger ConvTranspose DepthToSpace GlobalAveragePool"
    " GlobalLpPool GlobalMaxPool GroupNormalization InstanceNormalization LpPool LRN MaxPool"
    " QLinearConv SpaceToDepth ";
constexpr std::string_view kAlongBatch = "it works along the axis that holds the batch";

bool are_known_and_not_negative(const OpCall& call, size_t input) {
  auto numbers = call.ints(input);
  if (const Tensor* tensor = call.input(input).constant.get(); tensor && !numbers) {
    numbers = to_int64s(tensor->sparse() ? *tensor->sparse()->values : *tensor);
  }
  return numbers && std::ranges::all_of(*numbers, [](int64_t number) { return number >= 0; });
}

// Whether the input is the same all along an axis, which is counted from the end.
bool is_broadcast_along(const OpCall& call, size_t input, size_t from_end) {
  if (!call.has_input(input)) return true;
  const auto& shape = call.shape(input);
  return shape && (shape->size() < from_end || (*shape)[shape->size() - from_end] == 1);
}

// Whether the operator treats each position of the axis by itself. Nothing if that is not known.
std::optional<bool> leaves_axis_alone(const OpCall& call, size_t axis, size_t rank) {
  const Node& node = call.node();
  const auto named_axis = [&] { return normalize_axis(call.int_attr("axis"), rank); };
  if (is_listed_op(node, kImageOps)) {
    // Further outputs are flat indices or statistics of the whole batch.
    return axis == 0 && !call.has_output(1) && call.int_attr("training_mode", 0) == 0;
  }
  if (is_listed_op(node, " Softmax LogSoftmax Hardmax ")) {
    return call.opset() < 13 ? axis < named_axis() : axis != named_axis();
  }
  if (is_listed_op(node, " LayerNormalization RMSNormalization ")) {
    return axis < named_axis() && is_broadcast_along(call, 1, rank - axis) &&
           is_broadcast_along(call, 2, rank - axis);
  }
  if (is_listed_op(node, " LpNormalization Split TopK ArgMax ArgMin ")) return axis != named_axis();
  if (is_listed_op(node, " QuantizeLinear DequantizeLinear ")) {
    return call.shape(1) &&
           (product(*call.shape(1)) == 1 || (call.shape(1)->size() == 1 && axis != named_axis()));
  }
  if (node.op().is("Trilu")) return axis + 2 < rank;
  if (node.op().is("CumSum")) {
    const auto along = call.scalar(1).number();
    return along && normalize_axis(*along, rank) != axis;
  }
  if (node.op().is("Pad")) {
    const auto pads = pads_of(call);
    return pads && pads->at(axis) == 0 && pads->at(rank + axis) == 0;
  }
  if (node.op().is("Tile")) return call.opset() >= 6;  // Whole copies keep the samples' order.
  return std::nullopt;
}

}  // namespace

BatchPlace BatchTracker::route(const OpCall& call) {
  const Node& node = *node_;
  if (node.op().is("CastLike") && place_of(0)) return *place_of(0);
  if (is_pointwise(node) || is_listed_op(node, " Dropout Identity PRelu ")) {
    return through_broadcast(call);
  }
  if (is_listed_op(node, " Reshape Flatten Squeeze Unsqueeze ")) return through_view(call);
  if (is_listed_op(node, " MatMul MatMulInteger QLinearMatMul ")) return through_product(call);
  for (size_t i = 0; i < call.input_count(); ++i) {
    if (!place_of(i) || !place_of(i)->is_added) continue;
    if (is_listed_op(node, " Softmax LogSoftmax LayerNormalization ") &&
        call.int_attr("axis") < 0) {
      return sole_place();
    }
    throw ShapeError("a Squeeze before it dropped the batch's axis");
  }
  if (node.op().is("Gemm")) return through_product(call);
  if (node.op().is("Einsum")) return through_einsum(call);
  if (is_listed_op(node, " Concat GatherElements ScatterElements ")) return through_concat(call);
  if (is_listed_op(node, " Gather GatherND ")) return through_gather(call);
  if (is_listed_op(node, " LSTM GRU RNN ")) return through_recurrence(call);
  if (is_listed_op(node, " Expand Slice Resize Upsample ")) return through_sized(call);
  if (is_listed_op(node, " Attention GridSample ")) {
    AxisMaps maps;
    for (size_t i = 0; i < call.input_count(); ++i) {
      std::vector<size_t>& axes = maps.emplace_back(call.has_input(i) ? old_input(i).size() : 0);
      std::ranges::fill(axes, kConsumed);
      const bool is_short_mask = i == 3 && axes.size() < 4;
      if (!axes.empty() && !is_short_mask) axes[0] = 0;
    }
    return join(maps, false);
  }
  return through_axes(call);
}

BatchPlace BatchTracker::through_axes(const OpCall& call) {
  const bool is_reduction =
      node_->op().in_standard_domain() && node_->op().type().starts_with("Reduce");
  const bool is_transpose = node_->op().is("Transpose");
  const size_t rank = place_of(0) ? old_input(0).size() : 0;
  const auto is_apart =
      place_of(0) ? leaves_axis_alone(call, place_of(0)->axis, rank) : std::nullopt;
  if (!place_of(0) || (!is_apart && !is_reduction && !is_transpose)) {
    throw ShapeError("it is not known to keep the samples apart");
  }
  BatchPlace place = sole_place();
  if (is_transpose) {
    const std::vector<int64_t> order = permutation_of(call).value_or(std::vector<int64_t>());
    const auto found = std::ranges::find(order, static_cast<int64_t>(place.axis));
    place.axis = static_cast<size_t>(found - order.begin());
    return place;
  }
  std::vector<bool> reduced(rank);
  if (is_reduction) reduced = reduced_axes(call).value_or(std::vector<bool>(rank, true));
  if (is_listed_op(*node_, " ArgMax ArgMin ")) {
    reduced[normalize_axis(call.int_attr("axis"), rank)] = true;
  }
  if (!is_apart.value_or(true) || reduced[place.axis]) throw ShapeError(std::string(kAlongBatch));
  if (call.int_attr("keepdims", 1) == 0) {
    reduced.resize(place.axis);
    place.axis -= static_cast<size_t>(std::ranges::count(reduced, true));
  }
  return place;
}

// These take a list that may hold the old batch size.
BatchPlace BatchTracker::through_sized(const OpCall& call) {
  BatchPlace place = sole_place();
  const Dims input = old_input(0);
  const Dims output = old_shape(*node_->output(), false);
  const Expr& size = input[place.axis];
  if (output.size() < input.size()) throw ShapeError("its result has too few axes");
  place.axis += output.size() - input.size();
  if (output[place.axis] != size) throw ShapeError(std::string(kAlongBatch));

  // Only the batch's own entry may depend on the batch.
  const auto set_entry = [&](size_t list, std::optional<SetEntries::Entry> entry) {
    if (sized_.contains(node_->input(list))) {
      const Dims old = call.elements(list).value_or(Dims());
      const Dims now = probe_.fact(*node_->input(list)).values.value_or(Dims());
      bool is_same = !old.empty() && old.size() == now.size();
      for (size_t i = 0; is_same && i < old.size(); ++i) {
        is_same = old[i] == now[i] || (entry && entry->index == i);
      }
      if (!is_same) throw ShapeError("it computes with the size of the batch");
    }
    if (entry) set_entries(call, list, {*entry});
  };
  if (node_->op().is("Slice")) {
    const auto slices = slices_of(call);
    if (!slices) throw ShapeError("its axes cannot be known before it runs");
    const auto own = std::ranges::find(*slices, place.axis, &AxisSlice::axis);
    if (own != slices->end() && (own->start != 0 || own->step != 1)) {
      throw ShapeError(std::string(kAlongBatch));
    }
    if (own == slices->end() || own->end.number() >= std::numeric_limits<int32_t>::max()) {
      set_entry(2, std::nullopt);
    } else {
      set_entry(2, {{static_cast<size_t>(own - slices->begin()), INT64_MAX}});
    }
  } else if (node_->op().is("Expand")) {
    const size_t length = call.elements(1).value_or(Dims()).size();
    const size_t from_end = output.size() - place.axis;
    if (!gives(place)) {
      set_entry(1, from_end > length ? std::nullopt
                                     : std::optional(SetEntries::Entry{length - from_end, 1}));
    }
  } else if (call.has_input(3) && !gives(place)) {
    if (!size.is_number() || call.attr("axes") ||
        call.string_attr("keep_aspect_ratio_policy", "stretch") != "stretch") {
      throw ShapeError("its sizes cannot be rewritten");
    }
    set_entry(3, {{place.axis, *size.number() / change_.old_size, true}});
  }
  return place;
}

BatchPlace BatchTracker::through_gather(const OpCall& call) {
  const Dims data = old_input(0);
  const Dims indices = old_input(1);
  const bool is_nd = node_->op().is("GatherND");
  if (is_nd &&
      (call.int_attr("batch_dims", 0) != 0 || indices.empty() || !indices.back().is_number())) {
    throw ShapeError("it is not known to keep the samples apart");
  }
  // The axes [first, first + count) of the data give way to `added` axes of the indices.
  const size_t first = is_nd ? 0 : normalize_axis(call.int_attr("axis"), data.size());
  const size_t count = is_nd ? static_cast<size_t>(*indices.back().number()) : 1;
  const size_t added = indices.size() - (is_nd ? 1 : 0);
  if (const BatchPlace* place = place_of(0);
      place && place->axis >= first && place->axis < first + count) {
    const std::optional<int64_t> size = data[place->axis].number();
    if (!size || place->inner != *size || added == 0 || indices[0] != 1) {
      throw ShapeError("it picks from the axis that holds the batch");
    }
    std::vector<int64_t> step(count);
    step[place->axis - first] = *size;
    BatchPlace result = through_indexed_batch(call, std::move(step));
    result.axis = first;
    return result;
  }
  AxisMaps maps(2);
  for (size_t axis = 0; axis < data.size(); ++axis) {
    const bool is_indexed = axis >= first && axis < first + count;
    maps[0].push_back(is_indexed ? kConsumed : axis < first ? axis : axis + added - count);
  }
  for (size_t axis = 0; axis < indices.size(); ++axis) {
    maps[1].push_back(axis < added ? first + axis : kConsumed);
  }
  return join(maps, true);
}

// x[arange(batch), ...] was folded into indices that all point at sample 0.
BatchPlace BatchTracker::through_indexed_batch(const OpCall& call, std::vector<int64_t> step) {
  if (place_of(1) || call.opset() < 11 || call.dtype(1) != DataType::kInt64 ||
      !are_known_and_not_negative(call, 1)) {
    throw ShapeError("it picks from the axis that holds the batch");
  }
  plan_.repairs.push_back({node_, 1, OffsetIndices{old_input(1).size(), std::move(step)}});
  return {};
}

}  // namespace onnxkit
