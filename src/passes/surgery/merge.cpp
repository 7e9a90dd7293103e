#include "onnxkit/passes/merge.h"

#include <algorithm>

#include "ir/origins.h"
#include "ir/scopes.h"
#include "onnxkit/ir/clone.h"
#include "onnxkit/ir/traversal.h"
#include "onnxkit/passes/common.h"
#include "onnxkit/support/error.h"
#include "onnxkit/tensor/compare.h"
#include "passes/fixed_ports.h"
#include "passes/surgery/merge_graphs.h"
#include "passes/surgery/value_names.h"
#include "support/strings.h"

namespace onnxkit::surgery {
namespace {

// A copy in which a name means one value, and every input can be fed.
Ref<Model> working_copy(const Model& model, std::string_view which, int64_t ir_version) {
  if (!model.training_info.empty()) {
    throw ArgumentError(
        strformat("the {} model has training graphs, which cannot be merged", which));
  }
  for_each_node(model.graph(), [&](const Node& node) {
    refuse_gradient(node);
    // The other model might define that name.
    for (const Value* input : node.inputs()) {
      if (!input || defining_graph(*input)) continue;
      throw ArgumentError(strformat("in the {} model, {} reads {}, which nothing defines", which,
                                    describe(node), describe(*input)));
    }
  });
  Ref<Model> copy = clone(model);
  if (model.ir_version < 3 && ir_version >= 3 && copy->graph().opset_imports().empty()) {
    copy->graph().set_opset_version("", 1);
  }
  if (model.ir_version < 4) RemoveInitializersFromInputsPass().run(*copy);
  for_each_graph(copy->graph(), [](const Graph& graph) { IrAccess::strays(graph).clear(); });
  unhide_names(*copy);
  return copy;
}

std::vector<Joint> find_connections(const Graph& first, const Graph& second,
                                    const MergeOptions& options) {
  const ValuesByName outputs = by_name(first.outputs());
  const ValuesByName inputs = by_name(second.inputs());
  std::vector<Joint> joints;
  if (!options.connections) {
    for (const auto& [name, input] : inputs) {
      if (Value* output = find_value(outputs, name)) joints.push_back({output, input});
    }
    if (!joints.empty()) return joints;
    throw ArgumentError(
        "no output of the first model has the name of an input of the second; say which to join "
        "with --connect, or that none are with --side-by-side");
  }
  HashSet<const Value*> fed;
  for (const Connection& connection : *options.connections) {
    joints.push_back({&require_value(outputs, connection.output, "output of the first model"),
                      &require_value(inputs, connection.input, "input of the second model")});
    if (!fed.insert(joints.back().replaced).second) {
      throw ArgumentError(strformat("input {} is connected twice", quote(connection.input)));
    }
  }
  return joints;
}

bool same_data(const Value& a, const Value& b) {
  if (!a.is_initializer() || !b.is_initializer()) return a.is_initializer() == b.is_initializer();
  const Tensor* x = a.const_value();
  const Tensor* y = b.const_value();
  return x && y && (x == y || same_content(*x, *y));
}

void add_shared_inputs(const Graph& first, const Graph& second, std::vector<Joint>& joints) {
  HashSet<const Value*> fed;
  for (const Joint& joint : joints) fed.insert(joint.replaced);
  const ValuesByName inputs = by_name(first.inputs());
  for (Value* input : second.inputs()) {
    Value* twin = find_value(inputs, input->name());
    if (!twin || fed.contains(input)) continue;
    if (!same_data(*twin, *input)) {
      throw ArgumentError(strformat(
          "both models have an input {}, but not with the same default; --separate-inputs keeps "
          "them apart",
          quote(input->name())));
    }
    joints.push_back({twin, input});
  }
}

// A weight that both halves of a model read is stored once again.
void add_shared_weights(const Graph& first, const Graph& second, std::vector<Joint>& joints) {
  for (Value* weight : second.initializers()) {
    Value* twin = first.find_initializer(weight->name());
    if (!twin || twin->is_graph_input() || weight->is_graph_input()) continue;
    if (same_data(*twin, *weight)) joints.push_back({twin, weight});
  }
}

void drop_outputs(Graph& first, Span<Joint> connections) {
  HashSet<const Value*> connected;
  for (const Joint& joint : connections) connected.insert(joint.kept);
  std::vector<Value*> outputs(first.outputs().begin(), first.outputs().end());
  std::erase_if(outputs, [&](const Value* output) { return connected.contains(output); });
  first.set_outputs(outputs);
}

void merge_notes(Annotated& first, const Annotated& second) {
  const std::string own = first.doc_string().value_or("");
  const std::string other = second.doc_string().value_or("");
  if (!other.empty() && other != own)
    first.set_doc_string(own.empty() ? other : own + "\n\n" + other);
  for (const Metadata::Entry& entry : second.metadata_props()) {
    const std::string* known = first.metadata_props().find(entry.key);
    if (known && *known == entry.value) continue;
    std::string key = entry.key;
    for (size_t suffix = 1; known; ++suffix) {
      key = strformat("{}_{}", entry.key, suffix);
      known = first.metadata_props().find(key);
      if (!known) known = second.metadata_props().find(key);
    }
    first.mutable_metadata_props().set(key, entry.value);
  }
}

void merge_devices(Model& first, const Model& second) {
  auto& all = first.device_configurations;
  for (const DeviceConfiguration& added : second.device_configurations) {
    const auto known = std::ranges::find(all, added.name, &DeviceConfiguration::name);
    if (known == all.end()) {
      all.push_back(added);
    } else if (known->num_devices != added.num_devices || known->devices != added.devices) {
      throw ArgumentError("the models disagree on the device configuration " + quote(added.name));
    }
  }
}

}  // namespace
}  // namespace onnxkit::surgery

namespace onnxkit {

Ref<Model> merge(const Model& first, const Model& second, const MergeOptions& options) {
  const int64_t ir_version = std::max(first.ir_version, second.ir_version);
  Ref<Model> result = surgery::working_copy(first, "first", ir_version);
  const Ref<Model> added = surgery::working_copy(second, "second", ir_version);
  Graph& graph = result->graph();
  require_same_fixed_scheme(first, second);
  FixedPorts ports;
  ports.take_from(*result);
  ports.take_from(*added);

  std::vector<surgery::Joint> joints = surgery::find_connections(graph, added->graph(), options);
  const size_t connection_count = joints.size();
  if (options.share_inputs) surgery::add_shared_inputs(graph, added->graph(), joints);
  surgery::unify_opsets(*result, *added);
  surgery::unify_types(*result, *added, joints);
  surgery::merge_functions(*result, *added);
  surgery::merge_devices(*result, *added);

  if (!options.keep_connected) surgery::drop_outputs(graph, {joints.data(), connection_count});
  surgery::add_shared_weights(graph, added->graph(), joints);
  surgery::merge_graphs(graph, added->graph(), joints);
  surgery::merge_notes(graph, added->graph());
  surgery::merge_notes(*result, *added);
  ports.give_to(*result);
  add_origin(*result, second);
  result->ir_version = ir_version;
  if (ir_version < 4) AddInitializersToInputsPass().run(*result);
  return result;
}

}  // namespace onnxkit
