#include "onnxkit/fixed/engine.h"

#include <algorithm>
#include <bit>

#include "fixed/engine/program.h"
#include "runtime/port_checks.h"
#include "support/embedding.h"
#include "support/nearest_name.h"
#include "support/parallel.h"
#include "support/strings.h"

namespace onnxkit::fixed {
namespace exact {
namespace {

constexpr size_t kMostThreads = 256;

void check_names(const Program& program, const Feeds& feeds) {
  std::vector<std::string_view> names;
  names.reserve(program.ports.size());
  for (const runtime::Port& port : program.ports) names.push_back(port.name);
  for (const auto& [name, datum] : feeds) {
    if (std::ranges::count(names, name) == 0) {
      throw ArgumentError(unknown_name_message("input", name, names));
    }
  }
}

// One run of a program.
class Execution {
 public:
  Execution(const Program& program, BlockPool& pool, size_t threads)
      : program_(program), space_{pool, Team(threads)}, values_(program.constants.size()) {}

  void feed(const Feeds& given) {
    check_names(program_, given);
    const Feeds feeds = to_fixed(given, program_.description);
    std::vector<const Array*> arrays;
    for (const runtime::Port& port : program_.ports) {
      const auto found = feeds.find(port.name);
      if (found == feeds.end() && !port.has_default) runtime::throw_missing_input(port);
      if (found != feeds.end()) runtime::check_input(port, found->second);
      arrays.push_back(found == feeds.end() ? nullptr : &found->second.array);
    }
    runtime::NamedSizes(program_.ports).check([&](size_t index) { return arrays[index]; });
    for (size_t i = 0; i < arrays.size(); ++i) {
      values_[program_.inputs[i]] =
          arrays[i] ? take_input(program_.ports[i].name, *arrays[i]) : program_.defaults[i];
    }
  }

  std::vector<NamedDatum> inputs() {
    std::vector<NamedDatum> shown;
    shown.reserve(program_.ports.size());
    for (size_t i = 0; i < program_.ports.size(); ++i) {
      shown.push_back({program_.ports[i].name, show(program_.inputs[i])});
    }
    return shown;
  }

  void run(const std::function<void(const LayerTrace&)>& observe) {
    for (const LayerSteps& layer : program_.layers) {
      poll_interrupt();
      int bits = layer.folded_bits;
      for (const Step& step : layer.steps) {
        bits = std::max(bits, run_step(program_, layer, step, space_, values_, !observe));
        if (!observe) release(step);
      }
      if (!observe) continue;
      observe(trace(layer, bits));
      for (const Step& step : layer.steps) release(step);
    }
  }

  // The caller may write to them, so each gets memory that nothing else refers to.
  std::vector<NamedDatum> outputs() {
    std::vector<NamedDatum> results;
    results.reserve(program_.outputs.size());
    for (const auto& [name, slot] : program_.outputs) {
      const View& view = value(slot);
      const bool is_shared = view.is_constant || view.owner.use_count() > 1;
      results.push_back({name, to_array(space_, is_shared ? duplicate(space_, view) : view)});
    }
    return results;
  }

 private:
  const View& value(Slot slot) const {
    return program_.is_constant(slot) ? program_.constants[slot] : values_[slot];
  }

  View take_input(const std::string& name, const Array& array) {
    View view;
    try {
      view = to_view(space_, array);
    } catch (const Error& error) {
      throw ArgumentError(strformat("input {}: {}", quote(name), error.what()));
    }
    const Description& description = program_.description;
    if (view.is_int64() && view.bits > description.scheme.max_bits &&
        std::ranges::count(description.inputs, name, &RealPort::name) > 0) {
      throw OverflowError(
          strformat("overflow in input {}: it has a value of {} bits, and the model allows {}",
                    quote(name), view.bits, description.scheme.max_bits),
          name);
    }
    return view;
  }

  void release(const Step& step) {
    for (const Slot slot : step.expiring) values_[slot] = {};
  }

  Array show(Slot slot) {
    const View& view = value(slot);
    return to_array(space_, view.is_constant ? duplicate(space_, view) : view);
  }

  LayerTrace trace(const LayerSteps& layer, int bits) {
    LayerTrace result{.name = layer.name, .bits = bits};
    for (const auto& [name, slot] : layer.outputs) {
      View view = value(slot);
      measure(space_, view);
      if (view.is_int64()) result.bits = std::max(result.bits, view.bits);
      result.outputs.push_back({name, show(slot)});
    }
    for (const auto& [name, slot] : layer.divisions) result.divisions.push_back({name, show(slot)});
    return result;
  }

  const Program& program_;
  Workspace space_;
  std::vector<View> values_;
};

}  // namespace
}  // namespace exact

struct Engine::Program : exact::Program {
  size_t threads = 1;
  std::shared_ptr<exact::BlockPool> pool = std::make_shared<exact::BlockPool>();
};

Engine::Engine(const Model& model, const EngineOptions& options) {
  if (std::endian::native != std::endian::little) {
    throw ArgumentError("the exact engine needs a little-endian processor");
  }
  std::optional<Description> description = read_description(model);
  if (!description) {
    throw ArgumentError("the exact engine runs only models in fixed point: quantize it first");
  }
  const auto program = std::make_shared<Program>();
  program->description = std::move(*description);
  program->threads =
      std::min(options.threads == 0 ? available_threads() : options.threads, exact::kMostThreads);
  exact::Workspace space{*program->pool, exact::Team(program->threads)};
  exact::flatten(model, space, *program);
  exact::plan(space, *program);
  program_ = program;
}

const Description& Engine::description() const noexcept { return program_->description; }

std::vector<NamedDatum> Engine::run(const Feeds& inputs,
                                    const std::function<void(const LayerTrace&)>& observe) const {
  exact::Execution execution(*program_, *program_->pool, program_->threads);
  execution.feed(inputs);
  execution.run(observe);
  return execution.outputs();
}

std::vector<NamedDatum> Engine::witness(const Feeds& inputs) const {
  exact::Execution execution(*program_, *program_->pool, program_->threads);
  execution.feed(inputs);
  std::vector<NamedDatum> arrays = execution.inputs();
  execution.run([&](const LayerTrace& layer) {
    arrays.insert(arrays.end(), layer.divisions.begin(), layer.divisions.end());
    arrays.insert(arrays.end(), layer.outputs.begin(), layer.outputs.end());
  });
  return arrays;
}

}  // namespace onnxkit::fixed
