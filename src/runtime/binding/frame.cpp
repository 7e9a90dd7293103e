#include "runtime/binding/frame.h"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "runtime/session_state.h"

namespace onnxkit::runtime {
namespace {

// Binding an address takes as long as copying about ten times this much.
constexpr uint64_t kMaxStagedBytes = 1024;
// A buffer that is this many times too large is given back.
constexpr uint64_t kMaxSlack = 4;

template <typename T>
bool has_other_holders(const std::shared_ptr<T>& object) noexcept {
  if (object.use_count() > 1) return true;
  // The last holder may have been another thread, whose reads must come before our writes.
  std::atomic_thread_fence(std::memory_order_acquire);
  return false;
}

std::vector<Owned<OrtValue>> bound_outputs(const OrtIoBinding& io, size_t expected) {
  std::vector<Owned<OrtValue>> owned;
  owned.reserve(expected);
  OrtAllocator* allocator = nullptr;
  check_status(ort().GetAllocatorWithDefaultOptions(&allocator));
  OrtValue** values = nullptr;
  size_t count = 0;
  check_status(ort().GetBoundOutputValues(&io, allocator, &values, &count));
  for (size_t i = 0; i < count; ++i) owned.emplace_back(values[i]);
  if (values) allocator->Free(allocator, static_cast<void*>(values));
  return owned;
}

}  // namespace

Frame::Frame(BindingContext& context, Place place)
    : context_(&context),
      place_(place),
      io_(ort_create<OrtIoBinding>(ort().CreateIoBinding,
                                   context.wiring.session.state()->session.get())),
      results_(std::make_shared<Results::Slot>()),
      feeds_(context.wiring.session.inputs().size()),
      fetches_(context.wiring.outputs.size()) {
  results_->names = context.wiring.results;
  results_->values.resize(fetches_.size());
}

bool Frame::is_held() const noexcept {
  if (has_other_holders(results_)) return true;
  for (size_t i = 0; i < fetches_.size(); ++i) {
    if (fetches_[i].capacity && has_other_holders(results_->values[i].array.owner())) return true;
  }
  return false;
}

bool Frame::can_overwrite(std::span<const Datum> inputs) const noexcept {
  for (size_t i = 0; i < fetches_.size(); ++i) {
    for (const Datum& input : inputs) {
      if (fetches_[i].capacity && overlap(input, results_->values[i].array)) return false;
    }
  }
  return is_shaped_;
}

// Results that are held never change, other than in the content of their buffers.
Datum& Frame::value_to_change(size_t output) {
  if (has_other_holders(results_)) results_ = std::make_shared<Results::Slot>(*results_);
  return results_->values[output];
}

void Frame::provide_buffer(size_t output, std::span<const int64_t> dims) {
  Fetch& fetch = fetches_[output];
  Array& array = value_to_change(output).array;
  const DataType dtype = context_->wiring.outputs[output].port->type->dtype();
  const uint64_t size = std::max<uint64_t>(byte_size(dtype, element_count(dims)), 1);
  fetch.is_bound = false;
  if (size <= fetch.capacity && fetch.capacity / kMaxSlack <= size &&
      !has_other_holders(array.owner())) {
    array = Array::borrow(dtype, dims, array.data(), array.owner(), place_);
    return;
  }
  // With room to spare, an output that grows at each step is allocated O(log n) times.
  const bool grows = fetch.capacity > 0 && size > fetch.capacity && size < 2 * fetch.capacity;
  const uint64_t capacity = grows ? size + size / 2 : size;
  fetch.capacity = 0;
  results_->values[output] = Datum();
  const std::shared_ptr<void> memory = context_->device->allocate(capacity, place_);
  results_->values[output] = Array::borrow(dtype, dims, memory.get(), memory, place_);
  fetch.capacity = capacity;
  ++context_->statistics.allocations;
}

void Frame::prepare(std::span<const PredictedShape> shapes, std::span<const Datum> inputs,
                    bool overwrite) {
  const bool was_shaped = std::exchange(is_shaped_, false);
  if (!was_shaped) {
    ort().ClearBoundInputs(io_.get());
    for (Feed& feed : feeds_) feed = Feed();
  }
  const bool keeps_buffers = was_shaped && (overwrite || !is_held());
  leaves_outputs_ = false;
  for (size_t i = 0; i < fetches_.size(); ++i) {
    Fetch& fetch = fetches_[i];
    if (const auto shared = context_->wiring.outputs[i].shared_input) {
      const Array& state = inputs[*shared].array;
      const Array& old = results_->values[i].array;
      if (was_shaped && old.data() == state.data() && old.owner() == state.owner()) continue;
      value_to_change(i) = state;
      fetch.is_bound = false;
    } else if (!shapes[i]) {
      value_to_change(i) = Datum();
      fetch = {.is_left = true};
      leaves_outputs_ = true;
    } else if (!was_shaped ||
               (!keeps_buffers && has_other_holders(value_to_change(i).array.owner()))) {
      fetch.is_left = false;
      provide_buffer(i, *shapes[i]);
    }
  }
  is_shaped_ = true;
}

Owned<OrtValue> Frame::wrap(const Array& array) const {
  if (array.place().is_cpu()) return to_ort_value(array);
  return ort_create<OrtValue>(ort().CreateTensorWithDataAsOrtValue,
                              &context_->device->memory_info(array.place()), array.data(),
                              array.byte_size(), array.dims().data(), array.dims().size(),
                              ort_element_type(array.dtype()));
}

void Frame::bind_input(size_t index, const Datum& input) {
  const Wiring& wiring = context_->wiring;
  Feed& feed = feeds_[index];
  const Array* source = &input.array;
  const bool stays_bound = wiring.reads_bound_memory && is_numeric(input);
  if (stays_bound && feed.address) {
    if (feed.address == source->data()) return;
    // A small input that keeps moving is quicker to copy to a fixed place than to bind.
    const uint64_t size = source->byte_size();
    if (size <= kMaxStagedBytes && !wiring.state_modes[index]) {
      if (!std::exchange(feed.has_moved, true)) {
        feed.staged = Array::allocate(source->dtype(), source->dims());
      }
      if (size > 0) std::memcpy(feed.staged.data(), source->data(), size);
      source = &feed.staged;
      if (feed.address == source->data()) return;
    }
  }
  const Port& port = wiring.session.inputs()[index];
  const Owned<OrtValue> value = is_numeric(input) ? wrap(*source) : to_ort_value(input, *port.type);
  check_status(ort().BindInput(io_.get(), port.name.c_str(), value.get()));
  feed.address = stays_bound ? source->data() : nullptr;
}

OrtIoBinding& Frame::bind(std::span<const Datum> inputs) {
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].kind != Datum::Kind::kNone) bind_input(i, inputs[i]);
  }
  for (size_t i = 0; i < fetches_.size(); ++i) {
    if (fetches_[i].is_bound) continue;
    const Port& port = *context_->wiring.outputs[i].port;
    if (fetches_[i].is_left) {
      // At every run, or the IoBinding would write to what it allocated for the last one.
      const bool is_tensor =
          port.type->kind() == TypeKind::kTensor && port.type->dtype() != DataType::kString;
      const OrtMemoryInfo& memory = context_->device->memory_info(is_tensor ? place_ : Place());
      check_status(ort().BindOutputToDevice(io_.get(), port.name.c_str(), &memory));
    } else {
      const Owned<OrtValue> value = wrap(results_->values[i].array);
      check_status(ort().BindOutput(io_.get(), port.name.c_str(), value.get()));
      fetches_[i].is_bound = true;
    }
  }
  return *io_;
}

void Frame::collect() {
  if (!leaves_outputs_) return;
  std::vector<Owned<OrtValue>> values = bound_outputs(*io_, fetches_.size());
  for (size_t i = 0; i < fetches_.size(); ++i) {
    if (!fetches_[i].is_left) continue;
    Datum datum = from_ort_value(std::move(values.at(i)));
    // An input that is passed through comes back as a view of memory that is not ours.
    const auto is_source = [&](const Feed& feed) { return feed.address == datum.array.data(); };
    const std::string& name = context_->wiring.outputs[i].port->name;
    if (is_numeric(datum) && (context_->wiring.session.state()->input_indices.contains(name) ||
                              std::ranges::any_of(feeds_, is_source))) {
      datum = context_->device->copy_to(datum.array, place_);
    }
    results_->values[i] = std::move(datum);
    ++context_->statistics.runtime_allocations;
  }
}

}  // namespace onnxkit::runtime
