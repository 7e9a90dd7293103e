#include "runtime/binding/captured_graph.h"

#include <algorithm>
#include <atomic>

namespace onnxkit::runtime {
namespace {

// A session keeps its graphs after their binding is gone, so an id is never given out twice.
int new_graph_id() {
  static std::atomic<int> last = 0;
  return ++last;
}

}  // namespace

CapturedGraph::CapturedGraph(BindingContext& context, std::span<const PredictedShape> shapes,
                             std::span<const Datum> inputs)
    : context_(context),
      id_(new_graph_id()),
      inputs_(inputs.size()),
      frame_(context, context.device->place()) {
  Device& device = *context.device;
  std::vector<std::pair<Array, Array>> saved;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].kind == Datum::Kind::kNone) continue;
    const Array& input = inputs[i].array;
    if (context.wiring.state_modes[i] == StateLink::Mode::kShare) {
      inputs_[i] = Array::borrow(input.dtype(), input.dims(), input.data(), nullptr, input.place());
      saved.emplace_back(device.copy_to(input, device.place()), input);
    } else {
      inputs_[i] = device.allocate_like(input, device.place());
    }
    ++context.statistics.allocations;
  }
  copy_in(inputs);
  frame_.prepare(shapes, inputs_, false);
  io_ = &frame_.bind(inputs_);

  // Each warm-up before the capture updates the state.
  const auto restore = [&] {
    for (const auto& [copy, state] : saved) device.copy(copy, state);
    device.synchronize();
  };
  try {
    device.run(*io_, id_, true);
  } catch (const RuntimeError&) {
    restore();
    throw;
  }
  restore();
}

bool CapturedGraph::can_replay(std::span<const Datum> inputs) const noexcept {
  return thread_ == std::this_thread::get_id() &&
         std::ranges::all_of(context_.wiring.shared, [&](const Wiring::Link& link) {
           return inputs[link.input].array.data() == inputs_[link.input].array.data();
         });
}

void CapturedGraph::copy_in(std::span<const Datum> inputs) {
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Array& fixed = inputs_[i].array;
    if (inputs[i].array.data() != fixed.data()) context_.device->copy(inputs[i].array, fixed);
  }
}

void CapturedGraph::replay(std::span<const Datum> inputs, const Results::Slot& results) {
  copy_in(inputs);
  context_.device->run(*io_, id_, false);
  for (size_t i = 0; i < results.values.size(); ++i) {
    if (context_.wiring.outputs[i].shared_input) continue;
    context_.device->copy(frame_.results()->values[i].array, results.values[i].array);
  }
}

}  // namespace onnxkit::runtime
