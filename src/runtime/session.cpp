#include "onnxkit/runtime/session.h"

#include <algorithm>

#include "onnxkit/format/binary.h"
#include "onnxkit/format/io.h"
#include "runtime/handover.h"
#include "runtime/model_parts.h"
#include "runtime/providers.h"
#include "runtime/session_state.h"
#include "support/nearest_name.h"
#include "support/strings.h"

namespace onnxkit::runtime {
namespace {

using PortIndices = std::map<std::string, size_t, std::less<>>;

GraphOptimizationLevel ort_level(GraphOptimization level) {
  switch (level) {
    case GraphOptimization::kNone:
      return ORT_DISABLE_ALL;
    case GraphOptimization::kBasic:
      return ORT_ENABLE_BASIC;
    case GraphOptimization::kExtended:
      return ORT_ENABLE_EXTENDED;
    case GraphOptimization::kAll:
      break;
  }
  return ORT_ENABLE_ALL;
}

Owned<OrtSessionOptions> to_ort_options(const SessionOptions& options) {
  constexpr int kMostThreads = 4096;
  for (const int threads : {options.intra_op_threads, options.inter_op_threads}) {
    if (threads >= 0 && threads <= kMostThreads) continue;
    throw ArgumentError(
        strformat("the number of threads must be from 0 to {}, not {}", kMostThreads, threads));
  }
  const OrtApi& api = ort();
  auto owned = ort_create<OrtSessionOptions>(api.CreateSessionOptions);
  OrtSessionOptions* target = owned.get();
  check_status(api.SetIntraOpNumThreads(target, options.intra_op_threads));
  check_status(api.SetInterOpNumThreads(target, options.inter_op_threads));
  if (options.inter_op_threads > 1) check_status(api.SetSessionExecutionMode(target, ORT_PARALLEL));
  check_status(api.SetSessionGraphOptimizationLevel(target, ort_level(options.optimization)));
  for (const auto& [key, value] : options.config) {
    check_status(api.AddSessionConfigEntry(target, key.c_str(), value.c_str()),
                 "cannot set " + quote(key));
  }
  for (const std::filesystem::path& path : options.operator_libraries) {
    check_status(
        api.RegisterCustomOpsLibrary_V2(target, (std::filesystem::path(".") / path).c_str()),
        "cannot load operators from " + quote(path.native()));
  }
  return owned;
}

PortIndices indices_by_name(const std::vector<Port>& ports) {
  PortIndices indices;
  for (size_t i = 0; i < ports.size(); ++i) indices.emplace(ports[i].name, i);
  return indices;
}

std::shared_ptr<const Session::State> make_state(const Model& model,
                                                 const SessionOptions& options) {
  auto state = std::make_shared<Session::State>();
  const Owned<OrtSessionOptions> ort_options = to_ort_options(options);
  add_providers(model, options, *ort_options, *state);
  state->session = create_ort_session(model, *ort_options);
  state->encoded_structure = encode_structure(model);

  state->inputs = input_ports(model);
  state->outputs = output_ports(model);
  state->input_indices = indices_by_name(state->inputs);
  state->output_indices = indices_by_name(state->outputs);
  state->named_sizes = NamedSizes(state->inputs);

  state->run_options = ort_create<OrtRunOptions>(ort().CreateRunOptions);
  if (state->cuda_graphs) {
    check_status(ort().AddRunConfigEntry(state->run_options.get(), "gpu_graph_id", "-1"));
  }
  return state;
}

size_t index_of_port(std::string_view kind, const PortIndices& indices, std::string_view name) {
  if (const auto found = indices.find(name); found != indices.end()) return found->second;
  std::vector<std::string_view> names;
  for (const auto& [known, index] : indices) names.push_back(known);
  throw ArgumentError(unknown_name_message(kind, name, names));
}

void check_place(const Session::State& state, const Port& port, const Datum& datum) {
  if (const Place place = datum.array.place(); !place.is_cpu() && place != state.place) {
    throw ArgumentError(strformat("input {} is on {}, but the session runs on {}", quote(port.name),
                                  to_string(place), to_string(state.place)));
  }
  for (const Datum& item : datum.items) check_place(state, port, item);
}

// By position, with null for those that are not given.
std::vector<const Datum*> checked_inputs(const Session::State& state, const Feeds& feeds) {
  std::vector<const Datum*> given(state.inputs.size());
  for (const auto& [name, datum] : feeds) {
    const size_t index = index_of_port("input", state.input_indices, name);
    check_input(state.inputs[index], datum);
    check_place(state, state.inputs[index], datum);
    given[index] = &datum;
  }
  for (size_t i = 0; i < given.size(); ++i) {
    if (!given[i] && is_required(state.inputs[i])) throw_missing_input(state.inputs[i]);
  }
  state.named_sizes.check([&](size_t i) {
    return given[i] && given[i]->kind == Datum::Kind::kTensor ? &given[i]->array : nullptr;
  });
  return given;
}

// The runtime may hand back an input as it is, or one value for several outputs.
bool shares_memory(const Datum& result, const Feeds& inputs, std::span<const Datum> earlier) {
  if (result.kind != Datum::Kind::kTensor || result.array.byte_size() == 0) return false;
  const auto holds = [&](const Datum& other) { return overlap(other, result.array); };
  return std::ranges::any_of(inputs, holds, &Feeds::value_type::second) ||
         std::ranges::any_of(earlier, holds);
}

}  // namespace

Ref<Model> Session::State::structure() const {
  return decode_model(Source::memory(encoded_structure), {.defer_external_data = true});
}

Session::Session(const std::filesystem::path& path, const SessionOptions& options) {
  library();  // Its absence is not to be blamed on the file.
  const Ref<Model> model = load(path, options.load);
  try {
    state_ = make_state(*model, options);
  } catch (const UnavailableError&) {
    throw;
  } catch (const RuntimeError& error) {
    throw RuntimeError(strformat("cannot run {}: {}", quote(path.native()), error.what()));
  }
}

Session::Session(const Model& model, const SessionOptions& options)
    : state_(make_state(model, options)) {}

std::span<const Port> Session::inputs() const noexcept { return state_->inputs; }
std::span<const Port> Session::outputs() const noexcept { return state_->outputs; }
const std::vector<std::string>& Session::providers() const noexcept { return state_->providers; }
Place Session::place() const noexcept { return state_->place; }

size_t Session::input_index(std::string_view name) const {
  return index_of_port("input", state_->input_indices, name);
}

size_t Session::output_index(std::string_view name) const {
  return index_of_port("output", state_->output_indices, name);
}

std::vector<Datum> Session::run(const Feeds& inputs, Span<std::string> outputs) const {
  const std::vector<const Datum*> given = checked_inputs(*state_, inputs);
  std::vector<const char*> output_names;
  for (const std::string& name : outputs) {
    output_names.push_back(state_->outputs[output_index(name)].name.c_str());
  }
  if (outputs.empty()) {
    for (const Port& port : state_->outputs) output_names.push_back(port.name.c_str());
  }

  std::vector<Owned<OrtValue>> owned_inputs;
  std::vector<const OrtValue*> input_values;
  std::vector<const char*> input_names;
  for (size_t i = 0; i < given.size(); ++i) {
    if (!given[i] || given[i]->kind == Datum::Kind::kNone) continue;
    const Port& port = state_->inputs[i];
    owned_inputs.push_back(to_ort_value(*given[i], *port.type));
    input_values.push_back(owned_inputs.back().get());
    input_names.push_back(port.name.c_str());
  }

  std::vector<OrtValue*> output_values(output_names.size());
  std::vector<Owned<OrtValue>> owned_outputs(output_names.size());
  OrtStatus* status = ort().Run(state_->session.get(), state_->run_options.get(),
                                input_names.data(), input_values.data(), input_values.size(),
                                output_names.data(), output_names.size(), output_values.data());
  for (size_t i = 0; i < output_values.size(); ++i) owned_outputs[i].reset(output_values[i]);
  check_status(status, "the run failed");

  std::vector<Datum> results;
  results.reserve(owned_outputs.size());
  for (Owned<OrtValue>& value : owned_outputs) {
    Datum result = from_ort_value(std::move(value));
    if (shares_memory(result, inputs, results)) result.array = result.array.clone();
    results.push_back(std::move(result));
  }
  return results;
}

}  // namespace onnxkit::runtime
