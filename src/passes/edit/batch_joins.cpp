// Operators with several operands. Those that have the batch must agree on its place, and those
// that lack it are broadcast or repeated.

#include <algorithm>
#include <cstring>
#include <numeric>

#include "onnxkit/support/limits.h"
#include "ops/einsum.h"
#include "passes/edit/batch_tracker.h"
#include "support/strings.h"

namespace onnxkit {
namespace {

// The axes of an operand of this rank, aligned to the end of the result.
std::vector<size_t> trailing_axes(size_t rank, size_t result_rank) {
  if (rank > result_rank) throw ShapeError("an operand has more axes than its result");
  std::vector<size_t> axes(rank);
  std::iota(axes.begin(), axes.end(), result_rank - rank);
  return axes;
}

// Whether each run of `count` blocks of `block` elements repeats its first block.
bool repeats_blocks(const Tensor& tensor, uint64_t count, uint64_t block) {
  const uint64_t width = byte_size(tensor.dtype(), 8) / 8;
  if (width == 0 || block == 0) return false;
  const Buffer buffer = tensor.load();
  const uint64_t size = block * width;
  for (uint64_t i = 0; i < tensor.element_count() / block; ++i) {
    const std::byte* data = buffer.bytes.data();
    if (std::memcmp(data + (i * size), data + ((i - (i % count)) * size), size) != 0) return false;
  }
  return true;
}

bool is_same_for_samples(const Value& value, const RepeatOperand& layout, int64_t batch,
                         const ShapeAnalysis& facts) {
  if (const Tensor* tensor = facts[value].constant.get()) {
    const uint64_t most =
        tensor->sparse() ? limits::kMaxComparedSparseBytes : limits::kMaxComparedBytes;
    if (tensor->byte_size() > most) {
      throw ShapeError(strformat("{} has over {} bytes, too many to compare between samples",
                                 quote(value.name()), most));
    }
    const uint64_t after = element_count(std::span(layout.shape).subspan(layout.axis + 1));
    return repeats_blocks(*tensor, static_cast<uint64_t>(batch),
                          after * static_cast<uint64_t>(layout.inner));
  }
  const Node* producer = value.producer();
  if (producer && producer->op().is("ConstantOfShape")) return true;
  if (!producer || !is_listed_op(*producer, " Expand Tile ") || !producer->input(0)) return false;
  const std::optional<Dims>& source = facts[*producer->input(0)].shape;
  const size_t from_end = layout.shape.size() - layout.axis;
  return source && (from_end > source->size() || (*source)[source->size() - from_end] == 1);
}

}  // namespace

void BatchTracker::repeat(size_t input, size_t axis, const Expr& inner) {
  const Value& value = *node_->input(input);
  const auto shape = before_[value].static_shape();
  if (!shape || !inner.is_number() || model_.graph().opset_version().value_or(0) < 8) {
    throw ShapeError(strformat("{} cannot be repeated for each sample", quote(value.name())));
  }
  RepeatOperand layout{*shape, axis, *inner.number()};
  if (change_.old_size > 1 && !is_same_for_samples(value, layout, change_.old_size, before_)) {
    throw ShapeError(strformat("{} may differ between samples", quote(value.name())));
  }
  plan_.repairs.push_back({node_, input, std::move(layout)});
}

BatchPlace BatchTracker::join(const AxisMaps& maps, bool broadcasts) {
  std::optional<BatchPlace> result;
  Expr size;
  for (size_t i = 0; i < node_->inputs().size(); ++i) {
    const BatchPlace* place = place_of(i);
    if (!place) continue;
    const size_t axis = i < maps.size() ? maps[i].at(place->axis) : kConsumed;
    if (axis == kConsumed) throw ShapeError("it would combine the samples");
    if (result && (result->axis != axis || result->inner != place->inner)) {
      throw ShapeError("its inputs hold the batch in different places");
    }
    result = {axis, place->inner, place->is_added || (result && result->is_added)};
    size = old_input(i)[place->axis];
  }
  if (!result) throw ShapeError("none of its inputs has the batch");
  for (size_t i = 0; i < maps.size(); ++i) {
    const auto found = std::ranges::find(maps[i], result->axis);
    if (found == maps[i].end()) continue;
    const auto axis = static_cast<size_t>(found - maps[i].begin());
    const Expr own = old_input(i)[axis];
    if (!place_of(i) && own == 1 && broadcasts) continue;
    if (own != size) throw ShapeError("it broadcasts along the axis that holds the batch");
    if (!place_of(i)) repeat(i, axis, result->inner);
  }
  return *result;
}

BatchPlace BatchTracker::through_broadcast(const OpCall& call) {
  if (call.attr("broadcast") && call.attr("axis")) throw ShapeError("its broadcast is too old");
  size_t rank = 0;
  for (size_t i = 0; i < call.input_count(); ++i) {
    if (call.has_input(i)) rank = std::max(rank, old_input(i).size());
  }
  AxisMaps maps;
  for (size_t i = 0; i < call.input_count(); ++i) {
    maps.push_back(trailing_axes(call.has_input(i) ? old_input(i).size() : 0, rank));
  }
  BatchPlace place = join(maps, true);
  place.is_added = rank > old_shape(*node_->output(), false).size();
  if (place.is_added && place.axis != 0) throw ShapeError("it broadcasts over the batch");
  return place;
}

BatchPlace BatchTracker::through_product(const OpCall& call) {
  if (node_->op().is("Gemm")) {
    AxisMaps maps{{0, kConsumed}, {kConsumed, 1}};
    if (old_input(0).size() != 2 || old_input(1).size() != 2) throw ShapeError("it needs matrices");
    if (call.int_attr("transA", 0) != 0) std::ranges::reverse(maps[0]);
    if (call.int_attr("transB", 0) != 0) std::ranges::reverse(maps[1]);
    if (call.has_input(2)) maps.push_back(trailing_axes(old_input(2).size(), 2));
    return join(maps, true);
  }
  const size_t second = node_->op().is("QLinearMatMul") ? 3 : 1;
  const size_t left = old_input(0).size();
  const size_t right = old_input(second).size();
  if (left == 0 || right == 0) throw ShapeError("it multiplies a scalar");
  const size_t rank = std::max(left, right);
  AxisMaps maps(second + 1);
  maps[0] = trailing_axes(left, rank);
  maps[0].back() = kConsumed;
  maps[second] = trailing_axes(right, rank);
  maps[second][right == 1 ? 0 : right - 2] = kConsumed;
  if (left == 1 && right > 1) maps[second].back() = rank - 2;
  if (second > 1 && (place_of(1) || place_of(2))) throw ShapeError("its scale has the batch");
  BatchPlace place = join(maps, true);
  if (place.is_added && (place_of(second) || right > 2)) {
    throw ShapeError("a Squeeze before it dropped the batch's axis");
  }
  return place;
}

BatchPlace BatchTracker::through_einsum(const OpCall& call) {
  const EinsumEquation equation = parse_einsum(std::string(call.string_attr("equation")));
  const auto result = einsum_labels(equation.output, old_shape(*node_->output(), false).size());
  AxisMaps maps;
  for (const std::string& term : equation.inputs) {
    const auto labels = einsum_labels(term, old_input(maps.size()).size());
    std::vector<size_t>& axes = maps.emplace_back();
    for (const int64_t label : labels) {
      const auto kept = std::ranges::find(result, label);
      const bool goes = kept == result.end() || std::ranges::count(labels, label) > 1;
      axes.push_back(goes ? kConsumed : static_cast<size_t>(kept - result.begin()));
    }
  }
  return join(maps, false);
}

// For Concat, and for the operators that index one axis and pair up the others.
BatchPlace BatchTracker::through_concat(const OpCall& call) {
  const size_t rank = old_input(0).size();
  const size_t axis = normalize_axis(call.int_attr("axis"), rank);
  AxisMaps maps;
  bool are_all_along_axis = node_->op().is("Concat");
  for (size_t i = 0; i < call.input_count(); ++i) {
    if (old_input(i).size() != rank) throw ShapeError("its inputs differ in rank");
    maps.push_back(trailing_axes(rank, rank));
    maps.back()[axis] = kConsumed;
    are_all_along_axis = are_all_along_axis && place_of(i) && place_of(i)->axis == axis &&
                         place_of(i)->inner == place_of(0)->inner;
  }
  return are_all_along_axis ? *place_of(0) : join(maps, false);
}

BatchPlace BatchTracker::through_recurrence(const OpCall& call) {
  const bool is_batch_first = call.int_attr("layout", 0) != 0;
  const size_t axis = is_batch_first ? 0 : 2;
  AxisMaps maps(call.input_count());
  for (size_t i = 0; i < maps.size(); ++i) {
    if (!call.has_input(i)) continue;
    maps[i].assign(old_input(i).size(), kConsumed);
    const size_t own = i == 4 || is_batch_first ? 0 : 1;  // Input 4 lists the lengths.
    if ((i == 0 || (i >= 4 && i <= 6)) && own < maps[i].size()) maps[i][own] = axis;
  }
  return join(maps, false);
}

}  // namespace onnxkit
