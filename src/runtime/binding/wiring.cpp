#include "runtime/binding/wiring.h"

#include <algorithm>

#include "runtime/binding/legality.h"
#include "runtime/binding/output_shapes.h"
#include "runtime/port_checks.h"
#include "support/strings.h"

namespace onnxkit::runtime {
namespace {

bool can_feed(const Port& output, const Port& input) {
  if (output.type->kind() == TypeKind::kUnknown) return true;
  if (*without_optional(output.type.get()) != *without_optional(input.type.get())) return false;
  return !output.shape || !input.shape ||
         std::ranges::equal(
             output.shape->dims(), input.shape->dims(),
             [](const Dim& a, const Dim& b) { return !a.is_static() || !b.is_static() || a == b; });
}

std::string why_ports_cannot_share(const Session& session, const Port& input) {
  if (input.type->kind() != TypeKind::kTensor || bit_width(input.type->dtype()) == 0) {
    return "only a tensor of numbers can be updated in place";
  }
  for (const std::string& provider : session.providers()) {
    if (provider == "CPUExecutionProvider" || provider == "CUDAExecutionProvider") continue;
    return strformat("it is not known what {} can update in place", provider);
  }
  return {};
}

}  // namespace

void require_reachable(Place place, Place device_place, std::string_view what) {
  if (place.is_cpu() || place == device_place) return;
  throw ArgumentError(strformat("{} cannot be on {}, since the session runs on {}", what,
                                to_string(place), to_string(device_place)));
}

Wiring::Wiring(Session owner, const Model& model, const BindingOptions& options, Place device_place)
    : session(std::move(owner)),
      state_modes(session.inputs().size()),
      output_place(options.output_place.value_or(device_place)),
      reads_bound_memory(session.providers().size() == 1 && device_place.is_cpu()) {
  require_reachable(output_place, device_place, "the outputs");
  ResultNames asked{options.outputs, {}};
  if (asked.names.empty()) {
    for (const Port& port : session.outputs()) asked.names.push_back(port.name);
  }
  for (const std::string& name : asked.names) asked.positions.push_back(add_output(name));
  results = std::make_shared<const ResultNames>(std::move(asked));
  for (const StateLink& link : options.state) add_link(link, model, options);
}

std::vector<size_t> Wiring::output_ports() const {
  std::vector<size_t> ports;
  ports.reserve(outputs.size());
  for (const Output& output : outputs) {
    ports.push_back(static_cast<size_t>(output.port - session.outputs().data()));
  }
  return ports;
}

size_t Wiring::add_output(std::string_view name) {
  const Port* port = &session.outputs()[session.output_index(name)];
  const auto position =
      static_cast<size_t>(std::ranges::find(outputs, port, &Output::port) - outputs.begin());
  if (position == outputs.size()) outputs.push_back({port});
  return position;
}

void Wiring::add_link(const StateLink& link, const Model& model, const BindingOptions& options) {
  const size_t input = session.input_index(link.input);
  const size_t output = add_output(link.output);
  const Port& to = session.inputs()[input];
  const Port& from = *outputs[output].port;
  const bool shares = link.mode == StateLink::Mode::kShare;
  const auto refuse = [&](const std::string& cause, std::string_view advice = {}) {
    throw ArgumentError(strformat("output {} cannot {} input {}: {}{}", quote(from.name),
                                  shares ? "share the memory of" : "be carried to", quote(to.name),
                                  cause, advice));
  };

  if (state_modes[input]) refuse("that input is linked already");
  if (!can_feed(from, to)) {
    refuse(escape(strformat("it is {}, and the input is {}",
                            to_string(from.type.get(), from.shape.get()),
                            to_string(to.type.get(), to.shape.get()))));
  }
  state_modes[input] = link.mode;
  if (!shares) {
    carried.push_back({input, output});
    return;
  }
  if (std::ranges::count(options.state, link.output, &StateLink::output) > 1) {
    refuse("that output has another link");
  }
  std::string cause = why_ports_cannot_share(session, to);
  if (cause.empty()) {
    cause = why_not_shared(value_of_port(model.graph().inputs(), to),
                           value_of_port(model.graph().outputs(), from), options.state);
  }
  if (!cause.empty()) refuse(cause, "; carry it instead");
  outputs[output].shared_input = input;
  shared.push_back({input, output});
}

}  // namespace onnxkit::runtime
