#include "runtime/binding/runner.h"

#include <algorithm>

#include "runtime/binding/legality.h"
#include "runtime/session_state.h"
#include "support/strings.h"

namespace onnxkit::runtime {
namespace {

// Past this many, it waits for the device instead of keeping more alive.
constexpr size_t kMaxRetiredInputs = 256;

bool has_layout_of(const Datum& old, const Array& array) noexcept {
  return old.kind == Datum::Kind::kTensor && old.array.dtype() == array.dtype() &&
         old.array.place() == array.place() && std::ranges::equal(old.array.dims(), array.dims());
}

}  // namespace

Runner::Runner(const Session& session, const BindingOptions& options,
               std::unique_ptr<Device> device)
    : Runner(session, *session.state()->structure(), options, device) {}

Runner::Runner(const Session& session, const Model& model, const BindingOptions& options,
               std::unique_ptr<Device>& device)
    : context_{Wiring(session, model, options, device->place()), std::move(device)},
      shapes_(session, model, wiring().output_ports()),
      cache_(options.max_shapes),
      is_on_cpu_(context_.device->place().is_cpu()),
      graphs_left_(context_.device->has_graphs() && is_replayable(model) ? options.max_shapes : 0),
      inputs_(session.inputs().size()) {}

Runner::~Runner() {
  try {
    synchronize();
  } catch (const RuntimeError&) {  // NOLINT(bugprone-empty-catch): a failed device runs no more.
  }
}

// --- Inputs. ---

const Port& Runner::input_port(size_t index) const {
  if (index < inputs_.size()) return wiring().session.inputs()[index];
  throw ArgumentError(strformat("there is no input {}: the model has {}", index, inputs_.size()));
}

void Runner::check(size_t index, const Array& array) const {
  const Port& port = input_port(index);
  const Place place = context_.device->place();
  check_input(port, array);
  if (array.place() == place) return;
  if (!array.place().is_cpu()) require_reachable(array.place(), place, "input " + quote(port.name));
  if (wiring().state_modes[index] == StateLink::Mode::kShare) {
    throw ArgumentError(strformat("input {} is updated in place, so it must be on {}",
                                  quote(port.name), to_string(place)));
  }
}

void Runner::check(size_t index, const Datum& datum) const {
  if (datum.kind == Datum::Kind::kTensor) {
    check(index, datum.array);
  } else {
    check_input(input_port(index), datum);
  }
}

void Runner::retire(size_t index) {
  has_new_memory_ = true;
  if (!is_pending_) return;
  if (!is_numeric(inputs_[index]) || retired_.size() == kMaxRetiredInputs) {
    synchronize();
  } else {
    retired_.push_back(inputs_[index].array.owner());
  }
}

void Runner::bind(size_t index, const Array& array) {
  if (index < inputs_.size() && has_layout_of(inputs_[index], array)) {
    Array& old = inputs_[index].array;
    if (old.data() == array.data() && old.owner() == array.owner()) return;
    retire(index);
    old = array;
    return;
  }
  check(index, array);
  retire(index);
  entry_ = nullptr;
  Datum& input = inputs_[index];
  input.array = array;  // Not a new Datum, so that the list of sizes is used again.
  input.kind = Datum::Kind::kTensor;
  input.items.clear();
}

void Runner::bind(size_t index, const Datum& datum) {
  if (datum.kind == Datum::Kind::kTensor) {
    bind(index, datum.array);
    return;
  }
  check(index, datum);
  retire(index);
  store(index, datum);
}

void Runner::unbind(size_t index) {
  retire(index);
  store(index, Datum());
}

void Runner::store(size_t index, const Datum& datum) {
  if (!has_layout_of(inputs_[index], datum.array)) entry_ = nullptr;
  inputs_[index] = datum;
}

// Carried state was never bound, so it meets the declarations only here.
void Runner::check_inputs() const {
  const Session::State& session = *wiring().session.state();
  for (size_t i = 0; i < inputs_.size(); ++i) {
    const std::optional<StateLink::Mode> mode = wiring().state_modes[i];
    if (inputs_[i].kind != Datum::Kind::kNone) {
      if (mode) check_input(session.inputs[i], inputs_[i]);
    } else if (is_required(session.inputs[i]) || mode == StateLink::Mode::kShare) {
      throw_missing_input(session.inputs[i]);
    }
  }
  session.named_sizes.check([&](size_t index) {
    return inputs_[index].kind == Datum::Kind::kTensor ? &inputs_[index].array : nullptr;
  });
}

void Runner::check_state_is_apart() const {
  for (const Wiring::Link& link : wiring().shared) {
    for (size_t i = 0; i < inputs_.size(); ++i) {
      if (i == link.input || !overlap(inputs_[i], inputs_[link.input].array)) continue;
      throw ArgumentError(strformat("input {} is updated in place, but its memory is also {}'s",
                                    quote(input_port(link.input).name), quote(input_port(i).name)));
    }
  }
}

// --- The cache. ---

CacheEntry& Runner::find_entry() {
  if (CacheEntry* entry = cache_.find(inputs_)) return *entry;
  check_inputs();
  std::vector<PredictedShape> shapes = shapes_.predict(inputs_, !is_growing_);
  for (const auto [input, output] : wiring().shared) {
    const std::span<const int64_t> dims = inputs_[input].array.dims();
    if (shapes[output] && !std::ranges::equal(*shapes[output], dims)) {
      throw ArgumentError(
          strformat("output {} would have the shape {}, so it cannot share the memory of {}, {}",
                    quote(wiring().outputs[output].port->name), dims_to_string(*shapes[output]),
                    quote(input_port(input).name), describe(inputs_[input])));
    }
    shapes[output].emplace(dims.begin(), dims.end());
  }
  ++context_.statistics.misses;
  CacheEntry& entry = cache_.add(std::move(shapes));
  entry.may_capture = graphs_left_ > 0 && can_capture(entry);
  return entry;
}

bool Runner::can_capture(const CacheEntry& entry) const {
  const auto is_fixed = [](const Datum& input) {
    return is_numeric(input) || input.kind == Datum::Kind::kNone;
  };
  const auto keeps_shape = [&](const Wiring::Link& link) {
    return std::ranges::equal(*entry.shapes[link.output], inputs_[link.input].array.dims());
  };
  return !cache_.is_overflow(entry) && std::ranges::count(entry.shapes, PredictedShape()) == 0 &&
         std::ranges::all_of(inputs_, is_fixed) &&
         std::ranges::all_of(wiring().carried, keeps_shape);
}

CapturedGraph* Runner::graph_for(CacheEntry& entry) {
  if (entry.graph && entry.graph->can_replay(inputs_)) return entry.graph.get();
  if (!entry.may_capture || graphs_left_ == 0) return nullptr;
  synchronize();
  try {
    entry.graph = std::make_unique<CapturedGraph>(context_, entry.shapes, inputs_);
  } catch (const RuntimeError&) {  // If the inputs are at fault, the plain run says so.
    entry.may_capture = false;
    return nullptr;
  }
  --graphs_left_;
  return entry.graph.get();
}

// --- Running. ---

void Runner::run_on(Frame& frame, const CacheEntry& entry, bool overwrite, bool wait) {
  frame.prepare(entry.shapes, inputs_, overwrite);
  context_.device->run(frame.bind(inputs_), kNoGraph, wait);
  frame.collect();
}

// A shape that rests on what the model declares for an unknown operator can be wrong. ONNX Runtime
// then refuses the buffer, and only a run without it tells that from another failure.
bool Runner::run_again_unshaped(Frame& frame, CacheEntry& entry, const RuntimeError& error) {
  std::vector<PredictedShape> predicted = entry.shapes;
  std::vector<PredictedShape> shapes(predicted.size());
  for (const Wiring::Link& link : wiring().shared) shapes[link.output] = predicted[link.output];
  if (shapes == predicted || entry.graph) return false;
  if (!wiring().shared.empty()) {
    // The state may be half updated, so only the next run can do better.
    if (std::string_view(error.what()).find("shape verification") != std::string_view::npos) {
      entry.set_shapes(std::move(shapes));
    }
    return false;
  }

  entry.set_shapes(shapes);
  try {
    run_on(frame, entry, false, true);
  } catch (const RuntimeError&) {
    entry.set_shapes(std::move(predicted));
    throw;
  }
  for (size_t i = 0; i < predicted.size(); ++i) {
    if (!predicted[i] || std::ranges::equal(*predicted[i], frame.results()->values[i].array.dims()))
      continue;
    shapes_.distrust(i);
    predicted[i].reset();
  }
  entry.set_shapes(std::move(predicted));
  entry.may_capture = false;
  return true;
}

std::shared_ptr<const Results::Slot> Runner::run(const RunOptions& options) {
  if (!entry_) entry_ = &find_entry();
  if (has_new_memory_) check_state_is_apart();
  has_new_memory_ = false;
  CacheEntry& entry = *entry_;
  const bool wait = options.synchronize || is_on_cpu_ || wiring().output_place.is_cpu();
  CapturedGraph* graph = !is_on_cpu_ && options.use_graph ? graph_for(entry) : nullptr;
  const auto [frame, overwrite] = entry.choose_frame(context_, inputs_, options.reuse_outputs);

  is_pending_ = !is_on_cpu_;
  if (graph) {
    frame->prepare(entry.shapes, inputs_, overwrite);
    graph->replay(inputs_, *frame->results());
    ++context_.statistics.graph_runs;
  } else {
    try {
      run_on(*frame, entry, overwrite, wait);
    } catch (const RuntimeError& error) {
      frame->reset();
      if (!run_again_unshaped(*frame, entry, error)) throw;
    }
  }
  if (wait) synchronize();

  entry.last_use = frame->last_use = ++context_.statistics.runs;
  for (const auto [input, output] : wiring().carried) {
    // The caller's own memory may be freed the moment that it is let go of.
    if (is_pending_ && inputs_[input].array.owner().use_count() == 1) retire(input);
    store(input, frame->results()->values[output]);
  }
  is_growing_ = entry.is_outgrown = !entry_;
  return frame->results();
}

void Runner::synchronize() {
  if (!is_pending_) return;
  context_.device->synchronize();
  is_pending_ = false;
  retired_.clear();
}

Array Runner::copy_to(const Array& array, Place place) const {
  Device& device = *context_.device;
  require_reachable(array.place(), device.place(), "the array");
  require_reachable(place, device.place(), "the copy");
  Array copy = device.copy_to(array, place);
  device.synchronize();
  return copy;
}

BindingStatistics Runner::statistics() const noexcept {
  BindingStatistics statistics = context_.statistics;
  statistics.cached_shapes = cache_.size();
  return statistics;
}

}  // namespace onnxkit::runtime
