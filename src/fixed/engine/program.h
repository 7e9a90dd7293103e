#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "fixed/engine/kernels/kernel.h"
#include "onnxkit/fixed/engine.h"
#include "onnxkit/runtime/session.h"

// A model as a flat list of steps, which shares nothing that can change with the model.

namespace onnxkit::fixed::exact {

/// Numbers a value of the model, or of one call of a function.
using Slot = uint32_t;
inline constexpr Slot kOmitted = UINT32_MAX;

struct Step {
  /// With its attributes resolved, and without inputs.
  Ref<Node> node;
  std::shared_ptr<const Operator> op;
  std::vector<Slot> inputs;
  std::vector<Slot> outputs;
  /// The inputs and outputs that no later step reads.
  std::vector<Slot> expiring;
  /// Whether its results must fit in `max_bits`, and count toward the width of its layer.
  bool is_limited = false;
};

struct NamedSlot {
  std::string name;
  Slot slot;
};

struct LayerSteps {
  std::string name;
  bool is_call = false;
  std::vector<Step> steps;
  std::vector<NamedSlot> outputs;
  std::vector<NamedSlot> divisions;
  /// The widest limited result of the steps that were folded.
  int folded_bits = 1;
};

struct Program {
  Description description;
  std::vector<runtime::Port> ports;
  /// One for each port.
  std::vector<Slot> inputs;
  std::vector<NamedSlot> outputs;
  std::vector<LayerSteps> layers;
  /// One for each slot, which has no type unless the value is a constant.
  std::vector<View> constants;
  /// One for each port, which has no type unless the port has a default.
  std::vector<View> defaults;

  bool is_constant(Slot slot) const noexcept {
    return constants[slot].dtype != DataType::kUndefined;
  }
};

/// Fills everything but the description, with a step for each node. Throws ArgumentError.
void flatten(const Model& model, Workspace& space, Program& program);
/// Decides which steps are limited, folds those that are constant, and finds where values expire.
void plan(Workspace& space, Program& program);

/// Runs one step, and returns the width that it adds to its layer. `values` has an entry for each
/// slot, and takes the results. Throws OverflowError or ArgumentError, which name the layer.
int run_step(const Program& program, const LayerSteps& layer, const Step& step, Workspace& space,
             std::vector<View>& values, bool may_overwrite);

}  // namespace onnxkit::fixed::exact
