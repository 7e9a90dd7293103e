#include <algorithm>

#include "fixed/engine/program.h"
#include "support/strings.h"

namespace onnxkit::fixed::exact {
namespace {

int check_width(Call& call, int max_bits) {
  View& result = call.outputs.front();
  if (!result.is_int64()) return 1;
  measure(call.space, result);
  if (result.bits <= max_bits) return result.bits;
  throw Overflow(
      strformat("gives a value of {} bits, and the model allows {}", result.bits, max_bits));
}

}  // namespace

int run_step(const Program& program, const LayerSteps& layer, const Step& step, Workspace& space,
             std::vector<View>& values, bool may_overwrite) {
  Call call{space, *step.node, *step.op};
  call.inputs.reserve(step.inputs.size());
  for (const Slot slot : step.inputs) {
    const View* view = nullptr;
    if (slot != kOmitted)
      view = program.is_constant(slot) ? &program.constants[slot] : &values[slot];
    call.inputs.push_back(view);
    if (may_overwrite && std::ranges::count(step.expiring, slot) > 0) call.expiring.push_back(view);
  }
  const std::string_view type = step.node->op().type();
  try {
    run_node(call);
    const int bits = step.is_limited ? check_width(call, program.description.scheme.max_bits) : 1;
    for (size_t i = 0; i < step.outputs.size(); ++i) {
      values[step.outputs[i]] = std::move(call.outputs[i]);
    }
    return bits;
  } catch (const Overflow& error) {
    throw OverflowError(
        strformat("overflow in layer {}: {} {}", quote(layer.name), type, error.what()),
        layer.name);
  } catch (const Error& error) {
    throw ArgumentError(
        strformat("layer {} cannot run its {}: {}", quote(layer.name), type, error.what()));
  }
}

}  // namespace onnxkit::fixed::exact
