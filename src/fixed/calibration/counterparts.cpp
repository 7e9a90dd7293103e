#include "fixed/calibration/counterparts.h"

#include <algorithm>

#include "fixed/lowering/masks.h"

namespace onnxkit::fixed {
namespace {

// A layer's outputs have the names of its node's. Those that a later layer turns into outputs of
// the model have left their names to that layer.
const Value* source_of(const Operand& output, const LayerInfo& layer, const Node& node) {
  const auto named = std::ranges::find(node.outputs(), output.name, &Value::name);
  if (named != node.outputs().end()) return *named;
  auto renamed = layer.outputs.begin();
  for (const Value* value : node.outputs()) {
    if (!value->is_graph_output()) continue;
    if (std::ranges::count(layer.outputs, value->name(), &Operand::name) > 0) continue;
    renamed = std::find_if(renamed, layer.outputs.end(), [&](const Operand& each) {
      return std::ranges::count(node.outputs(), each.name, &Value::name) == 0;
    });
    if (&*renamed++ == &output) return value;
  }
  return nullptr;
}

}  // namespace

Counterparts find_counterparts(const Model& prepared, const QuantizeResult& lowered) {
  const MaskPaths masks(prepared.graph());
  Counterparts counterparts;
  const auto add = [&](std::string_view name, const Value& source, int power) {
    const Node* producer = source.producer();
    counterparts[name] = {
        source.name(), power == 0 ? 1.0 : static_cast<double>(lowered.scheme.scale(power)),
        masks.may_be_infinite(source) || (producer && producer->op().is("LogSoftmax"))};
  };

  HashMap<std::string_view, const Node*> nodes;
  for (const Node& node : prepared.graph()) nodes.emplace(node.name(), &node);
  for (const LayerInfo& layer : lowered.layers) {
    const auto node = nodes.find(layer.name);
    if (node == nodes.end()) continue;
    for (const Operand& output : layer.outputs) {
      const Value* source = output.power > 0 ? source_of(output, layer, *node->second) : nullptr;
      if (source) add(output.name, *source, output.power);
    }
  }

  const Description description = *read_description(*lowered.model);
  for (const Value* output : prepared.graph().outputs()) {
    if (std::ranges::count(description.outputs, output->name(), &RealPort::name) == 0) continue;
    add(output->name(), *output, description.float_io ? 0 : 1);
  }
  return counterparts;
}

}  // namespace onnxkit::fixed
