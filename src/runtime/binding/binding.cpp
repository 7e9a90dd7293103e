#include "onnxkit/runtime/binding.h"

#include <algorithm>

#include "runtime/binding/runner.h"
#include "support/nearest_name.h"
#include "support/strings.h"

namespace onnxkit::runtime {
namespace {

size_t result_index(const Results::Slot* slot, std::string_view name) {
  if (!slot) throw ArgumentError(unknown_name_message("result", name, {}));
  const std::vector<std::string>& names = slot->names->names;
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return static_cast<size_t>(found - names.begin());
  const std::vector<std::string_view> candidates(names.begin(), names.end());
  throw ArgumentError(unknown_name_message("result", name, candidates));
}

}  // namespace

size_t Results::size() const noexcept { return slot_ ? slot_->names->names.size() : 0; }

const Datum& Results::operator[](size_t index) const {
  if (index < size()) return slot_->values[slot_->names->positions[index]];
  throw ArgumentError(strformat("there is no result {}: there are {}", index, size()));
}

const Datum& Results::operator[](std::string_view name) const {
  return (*this)[result_index(slot_.get(), name)];
}

const Array& Results::array(size_t index) const {
  const Datum& datum = (*this)[index];
  if (datum.kind == Datum::Kind::kTensor) return datum.array;
  throw ArgumentError(strformat("result {} is {}, not a tensor", quote(slot_->names->names[index]),
                                describe(datum)));
}

const Array& Results::array(std::string_view name) const {
  return array(result_index(slot_.get(), name));
}

struct Binding::State : Runner {
  using Runner::Runner;
};

// NOLINTNEXTLINE(performance-unnecessary-value-param): copies of a session share it.
Binding::Binding(Session session, const BindingOptions& options)
    : state_(std::make_unique<State>(session, options, open_device(session))) {}

Binding::Binding(Binding&&) noexcept = default;
Binding& Binding::operator=(Binding&&) noexcept = default;
Binding::~Binding() = default;

const Session& Binding::session() const noexcept { return state_->wiring().session; }

const std::vector<std::string>& Binding::output_names() const noexcept {
  return state_->wiring().results->names;
}

void Binding::bind(std::string_view name, const Array& array) {
  state_->bind(session().input_index(name), array);
}

void Binding::bind(std::string_view name, const Datum& datum) {
  state_->bind(session().input_index(name), datum);
}

void Binding::bind(size_t index, const Array& array) { state_->bind(index, array); }

void Binding::bind(size_t index, const Datum& datum) { state_->bind(index, datum); }

void Binding::unbind(std::string_view name) { state_->unbind(session().input_index(name)); }

Results Binding::run(const RunOptions& options) {
  Results results;
  results.slot_ = state_->run(options);
  return results;
}

Results Binding::run(const Feeds& inputs, const RunOptions& options) {
  if (inputs.size() > 1) {  // So that a wrong one leaves all as they were.
    for (const auto& [name, datum] : inputs) state_->check(session().input_index(name), datum);
  }
  for (const auto& [name, datum] : inputs) bind(name, datum);
  return run(options);
}

void Binding::synchronize() { state_->synchronize(); }

Array Binding::copy_to(const Array& array, Place place) const {
  return state_->copy_to(array, place);
}

BindingStatistics Binding::statistics() const noexcept { return state_->statistics(); }

}  // namespace onnxkit::runtime
