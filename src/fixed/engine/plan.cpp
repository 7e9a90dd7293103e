#include <algorithm>
#include <ranges>

#include "fixed/engine/program.h"

namespace onnxkit::fixed::exact {
namespace {

// What the elements of a value follow from. Each outweighs those before it.
enum class Origin : uint8_t { kConstantsAndSizes, kIntegerInput, kRealInput };

bool reads_only_sizes(const Step& step) {
  return step.node->op().is("Shape") || step.node->op().is("Size");
}

// Whether that input only says where elements go, or how many there are.
bool takes_positions(const Step& step, size_t input) {
  constexpr auto kAfterData = std::to_array<std::string_view>(
      {"CumSum", "Expand", "Gather", "GatherElements", "GatherND", "Reshape", "Slice", "Split",
       "Squeeze", "Tile", "Trilu", "Unsqueeze"});
  const std::string_view type = step.node->op().type();
  if (type == "Pad") return input % 2 == 1;
  return type == "ConstantOfShape" || (input > 0 && std::ranges::count(kAfterData, type) > 0);
}

// The values that are put to some other use than as positions.
std::vector<bool> find_numbers(const Program& program) {
  std::vector<bool> is_number(program.constants.size());
  for (const NamedSlot& output : program.outputs) is_number[output.slot] = true;
  for (const LayerSteps& layer : program.layers | std::views::reverse) {
    for (const Step& step : layer.steps | std::views::reverse) {
      const auto counts = [&](Slot slot) -> bool { return is_number[slot]; };
      if (reads_only_sizes(step) || std::ranges::none_of(step.outputs, counts)) continue;
      for (size_t i = 0; i < step.inputs.size(); ++i) {
        if (step.inputs[i] != kOmitted && !takes_positions(step, i))
          is_number[step.inputs[i]] = true;
      }
    }
  }
  return is_number;
}

// docs/fixed/engine.md states the rule.
void mark_limited_steps(Program& program) {
  std::vector<Origin> origins(program.constants.size(), Origin::kConstantsAndSizes);
  for (size_t i = 0; i < program.ports.size(); ++i) {
    const bool is_real =
        std::ranges::count(program.description.inputs, program.ports[i].name, &RealPort::name) > 0;
    origins[program.inputs[i]] = is_real ? Origin::kRealInput : Origin::kIntegerInput;
  }
  const std::vector<bool> is_number = find_numbers(program);
  const bool is_inlined = std::ranges::none_of(program.layers, &LayerSteps::is_call);
  for (LayerSteps& layer : program.layers) {
    for (Step& step : layer.steps) {
      Origin origin = Origin::kConstantsAndSizes;
      for (const Slot slot : step.inputs) {
        if (slot != kOmitted && !reads_only_sizes(step)) origin = std::max(origin, origins[slot]);
      }
      for (const Slot slot : step.outputs) origins[slot] = origin;
      const bool may_hold_data = layer.is_call || is_inlined || origin == Origin::kRealInput;
      step.is_limited = is_arithmetic(*step.node) && may_hold_data &&
                        (origin != Origin::kConstantsAndSizes || is_number[step.outputs.front()]);
    }
  }
}

// A step that fails stays, so that a run reports it like any other.
bool try_to_fold(Workspace& space, Program& program, LayerSteps& layer, const Step& step) {
  const auto is_known = [&](Slot slot) { return slot == kOmitted || program.is_constant(slot); };
  if (!std::ranges::all_of(step.inputs, is_known)) return false;
  try {
    const int bits = run_step(program, layer, step, space, program.constants, false);
    layer.folded_bits = std::max(layer.folded_bits, bits);
  } catch (const Error&) {
    return false;
  }
  for (const Slot slot : step.outputs) program.constants[slot].is_constant = true;
  return true;
}

void fold_constants(Workspace& space, Program& program) {
  std::vector<size_t> readers(program.constants.size());
  for (const NamedSlot& output : program.outputs) ++readers[output.slot];
  for (const LayerSteps& layer : program.layers) {
    for (const NamedSlot& shown : layer.outputs) ++readers[shown.slot];
    for (const NamedSlot& shown : layer.divisions) ++readers[shown.slot];
    for (const Step& step : layer.steps) {
      for (const Slot slot : step.inputs) {
        if (slot != kOmitted) ++readers[slot];
      }
    }
  }
  for (LayerSteps& layer : program.layers) {
    for (Step& step : std::exchange(layer.steps, {})) {
      if (!try_to_fold(space, program, layer, step)) {
        layer.steps.push_back(std::move(step));
        continue;
      }
      for (const Slot slot : step.inputs) {
        if (slot != kOmitted && --readers[slot] == 0) program.constants[slot] = {};
      }
    }
  }
}

void find_last_uses(Program& program) {
  std::vector<bool> is_needed(program.constants.size());
  for (const NamedSlot& output : program.outputs) is_needed[output.slot] = true;
  for (LayerSteps& layer : program.layers | std::views::reverse) {
    for (Step& step : layer.steps | std::views::reverse) {
      for (const std::vector<Slot>* slots : {&step.outputs, &step.inputs}) {
        for (const Slot slot : *slots) {
          if (slot == kOmitted || is_needed[slot] || program.is_constant(slot)) continue;
          is_needed[slot] = true;
          step.expiring.push_back(slot);
        }
      }
    }
    // A function may return one of its inputs, which must then last until it is shown.
    for (const NamedSlot& shown : layer.outputs) is_needed[shown.slot] = true;
  }
}

}  // namespace

void plan(Workspace& space, Program& program) {
  mark_limited_steps(program);
  fold_constants(space, program);
  find_last_uses(program);
}

}  // namespace onnxkit::fixed::exact
