// At a batch of 1, an optimizer turns a Transpose of the batch's axis into a Reshape, or drops it.
// Such a Transpose is put back before the first node that needs the batch elsewhere.

#include <algorithm>

#include "passes/edit/batch_tracker.h"

namespace onnxkit {

bool BatchTracker::follow_with_moves(const OpCall& call) {
  std::vector<MovedInput> inputs;
  size_t rank = 0;
  for (size_t i = 0; i < call.input_count(); ++i) {
    const BatchPlace* place = place_of(i);
    if (!place) continue;
    const auto shape = call.input(i).static_shape();
    if (!shape || place->is_added || !place->inner.is_number()) return false;
    if (std::ranges::count(*shape, 0) > 0) return false;
    inputs.push_back({i, *shape, *place});
    rank = std::max(rank, shape->size());
  }
  for (size_t from_end = rank; from_end > 0; --from_end) {
    if (try_moves(call, inputs, from_end)) return true;
  }
  return false;
}

// Only this node sees the inputs moved.
bool BatchTracker::try_moves(const OpCall& call, const std::vector<MovedInput>& inputs,
                             size_t from_end) {
  const auto lacks_axis = [&](const MovedInput& input) { return input.shape.size() < from_end; };
  if (std::ranges::any_of(inputs, lacks_axis)) return false;
  const size_t repair_count = plan_.repairs.size();
  for (const auto& [index, shape, from] : inputs) {
    const size_t axis = shape.size() - from_end;
    put(*node_->input(index), {axis, shape[axis]});
    if (from.axis == axis && from.inner == shape[axis]) continue;
    plan_.repairs.push_back(
        {node_, index, MoveBatch{shape, from.axis, *from.inner.number(), axis}});
  }
  bool is_followed = true;
  try {
    follow(call);
  } catch (const ShapeError&) {
    plan_.repairs.resize(repair_count);
    is_followed = false;
  }
  for (const MovedInput& input : inputs) put(*node_->input(input.index), input.place);
  return is_followed;
}

}  // namespace onnxkit
