// Reshape([50,1,64], [50,4,16])   ->   Reshape([50,batch,64], [50,-1,16])
//
// A view keeps the order of the elements, so the batch keeps its stride. It can lie in any axis of
// the result that spans that stride.

#include <algorithm>

#include "ops/arguments.h"
#include "passes/edit/batch_tracker.h"

namespace onnxkit {
namespace {

Expr product_after(const Dims& shape, size_t axis) {
  return product(Dims(shape.begin() + static_cast<ptrdiff_t>(axis) + 1, shape.end()));
}

}  // namespace

// The likeliest come first.
std::vector<BatchPlace> BatchTracker::places_in_view(const OpCall& call) const {
  const BatchPlace from = sole_place();
  const Dims output = old_shape(*node_->output(), false);
  const Expr stride = from.inner * product_after(old_input(0), from.axis);
  const bool is_reshape = node_->op().is("Reshape") && call.has_input(1);
  const Dims written = (is_reshape ? reshape_target(call) : std::nullopt).value_or(Dims());
  const Dims probed = is_reshape ? probe_.fact(*node_->input(1)).values.value_or(Dims()) : Dims();

  std::vector<std::pair<int, BatchPlace>> ranked;
  for (size_t axis = 0; axis < output.size(); ++axis) {
    // Equal leading sizes settle it even where later ones are unknown.
    const bool is_first = axis == 0 && from.axis == 0 && output[0] == old_input(0)[0];
    const auto inner = is_first ? from.inner : exact_div(stride, product_after(output, axis));
    if (!inner || !exact_div(output[axis], *inner * change_.old_size)) continue;
    const bool has_target = written.size() == output.size();
    const bool is_alone = output[axis] == change_.old_size;
    int score = is_alone ? 8 : 0;
    if (has_target && probed.size() == output.size() && probed[axis] != written[axis]) score += 16;
    if (axis + 1 < output.size()) score += 4;  // The last axis holds the features.
    if (has_target && (written[axis] == -1 || written[axis] == 0)) score += 2;
    if (!is_alone && *inner != 1) score += 1;  // As in batch*heads.
    ranked.emplace_back(score, BatchPlace{axis, *inner});
  }
  std::ranges::stable_sort(ranked, std::greater(), &std::pair<int, BatchPlace>::first);
  std::vector<BatchPlace> places;
  places.reserve(ranked.size() + 1);
  for (auto& [score, place] : ranked) places.push_back(std::move(place));
  return places;
}

BatchPlace BatchTracker::through_view(const OpCall& call) {
  const BatchPlace from = sole_place();
  const Dims input = old_input(0);
  std::vector<BatchPlace> places = places_in_view(call);

  const bool is_squeeze = node_->op().is("Squeeze");
  std::vector<int64_t> squeezed;
  if (is_squeeze && !from.is_added) {
    const std::vector<size_t> axes =
        normalize_axes(axes_of(call).value_or(std::vector<int64_t>()), input.size());
    for (size_t axis = 0; axis < input.size(); ++axis) {
      const bool goes = axes.empty() ? input[axis] == 1 : std::ranges::count(axes, axis) > 0;
      if (goes && axis != from.axis) squeezed.push_back(static_cast<int64_t>(axis));
    }
    const size_t rank = old_shape(*node_->output(), false).size();
    if (from.axis == 0 && input[0] == 1 && rank + squeezed.size() + 1 == input.size()) {
      places.insert(places.begin(), {.is_added = true});
    }
  } else if (const auto own = std::ranges::find_if(places,
                                                   [&](const BatchPlace& place) {
                                                     return node_->op().is("Unsqueeze") &&
                                                            gives(place);
                                                   });
             own != places.end()) {
    std::rotate(places.begin(), own, own + 1);
  }
  if (places.empty()) throw ShapeError("no one axis of its result can hold the batch");
  if (places.size() > 1) options_[node_] = places.size();
  const auto choice = choices_.find(node_);
  BatchPlace place = places[choice == choices_.end() ? 0 : choice->second % places.size()];

  // Without axes, it would drop the batch whenever that is 1.
  const bool lacks_axes = is_squeeze && !call.has_input(1) && !call.attr("axes");
  if (place.is_added || (lacks_axes && !from.is_added && input[from.axis] != 1)) {
    plan_.repairs.push_back({node_, 1, SetSqueezeAxes{std::move(squeezed)}});
  } else if (lacks_axes || !gives(place)) {
    retarget(call, place);
  }
  return place;
}

void BatchTracker::retarget(const OpCall& call, const BatchPlace& place) {
  const Dims output = old_shape(*node_->output(), false);
  if (call.opset() < 5 || std::ranges::count(output, Expr(0)) > 0) {
    throw ShapeError("its target cannot be rewritten");
  }
  if (!node_->op().is("Reshape")) {
    BecomeReshape reshape;
    for (size_t axis = 0; axis < output.size(); ++axis) {
      const std::optional<int64_t> size = axis == place.axis ? -1 : output[axis].number();
      if (!size) throw ShapeError("it drops the batch's axis, and other sizes are open");
      reshape.target.push_back(*size);
    }
    plan_.repairs.push_back({node_, 1, std::move(reshape)});
    return;
  }

  const Dims written = reshape_target(call).value_or(Dims(output.size()));
  const Dims probed = probe_.fact(*node_->input(1)).values.value_or(Dims(output.size()));
  std::vector<SetEntries::Entry> entries;
  bool has_free_axis = false;
  for (size_t axis = 0; axis < output.size(); ++axis) {
    if (axis == place.axis) continue;
    if (const auto size = output[axis].number()) {
      entries.push_back({axis, *size});
      continue;
    }
    const bool copies_batch =
        written.at(axis) == 0 && (axis == place_of(0)->axis || place_of(0)->is_added);
    if (copies_batch || probed.size() != output.size() || written[axis] != probed[axis]) {
      throw ShapeError("its target cannot be known before it runs");
    }
    has_free_axis = has_free_axis || written[axis] == -1;
  }
  const std::optional<int64_t> size = output[place.axis].number();
  if (size && (has_free_axis || change_.size.is_static())) {
    entries.push_back({place.axis, *size / change_.old_size, true});
  } else if (!has_free_axis) {
    entries.push_back({place.axis, -1});
  } else {
    throw ShapeError("its target would need a second -1");
  }
  set_entries(call, 1, std::move(entries));
}

}  // namespace onnxkit
