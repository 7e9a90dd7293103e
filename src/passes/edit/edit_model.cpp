#include "onnxkit/passes/edit_model.h"

#include <algorithm>

#include "onnxkit/analysis/shapes.h"
#include "onnxkit/ir/clone.h"
#include "onnxkit/ir/edit.h"
#include "onnxkit/ir/traversal.h"
#include "onnxkit/passes/common.h"
#include "ops/newer_opset.h"
#include "passes/dim_writer.h"
#include "passes/edit/parts.h"
#include "passes/fixed_ports.h"
#include "passes/graph_tree.h"
#include "passes/surgery/value_names.h"
#include "support/nearest_name.h"
#include "support/strings.h"

namespace onnxkit {
namespace {

std::vector<Value*> values_defined_by(const Graph& graph) {
  std::vector<Value*> values;
  surgery::for_each_definition(graph, [&](Value& value) { values.push_back(&value); });
  return values;
}

void declare_added_output(Value& value, const Fact& fact, DimWriter& write) {
  if (fact.has_type()) value.set_type(fact.type());
  if (fact.shape) {
    std::vector<Dim> dims;
    for (const Expr& size : *fact.shape) dims.push_back(write.for_interface(size));
    value.set_shape(Shape::create(std::move(dims)));
  }
  if (!value.type() || (!value.shape() && value.type()->kind() == TypeKind::kTensor)) {
    throw ArgumentError(strformat("{} cannot be an output, since its {} is not known{}",
                                  quote(value.name()), value.type() ? "rank" : "type",
                                  note_on_newer_opset(value)));
  }
}

void remove_unused_values(Model& model) {
  RemoveUnusedNodesPass().run(model);
  RemoveUnusedInitializersPass().run(model);
}

// An annotation keeps what it cites, so it has to go before that can. The passes say on a copy what
// would be left without any.
void drop_unneeded_annotations(Model& model) {
  auto& annotations = model.graph().quantization_annotations();
  if (annotations.empty()) return;
  const Ref<Model> bare = clone(model);
  bare->graph().quantization_annotations().clear();
  const surgery::WithoutTensors spared(bare->graph());
  remove_unused_values(*bare);

  HashSet<std::string_view> left;
  for_each_graph(bare->graph(), [&](const Graph& graph) {
    surgery::for_each_definition(graph, [&](const Value& value) { left.insert(value.name()); });
  });
  std::erase_if(annotations, [&](const QuantizationAnnotation& annotation) {
    return !left.contains(annotation.tensor_name);
  });
}

void edit_description(Model& model, const EditOptions& options) {
  if (options.strip_docs) ClearMetadataPass().run(model);
  for (const auto& [key, value] : options.metadata) {
    if (key.empty()) throw ArgumentError("a metadata key cannot be empty");
    if (value) {
      model.mutable_metadata_props().set(key, *value);
    } else if (!model.mutable_metadata_props().erase(key)) {
      std::vector<std::string_view> keys;
      for (const Metadata::Entry& entry : model.metadata_props()) keys.emplace_back(entry.key);
      throw ArgumentError(unknown_name_message("metadata key", key, keys));
    }
  }
}

EditResult edit_unguarded(Model& model, const EditOptions& options, bool is_rehearsal) {
  EditResult result;
  if (!options.add_outputs.empty() && has_fixed_scheme(model)) {
    result.warnings.emplace_back(
        "added outputs of a fixed-point model count as plain integers, and are not scaled back");
  }
  edit_outputs(model, options);
  edit_sizes(model, options, result);
  std::optional<surgery::WithoutTensors> spared;
  if (is_rehearsal) spared.emplace(model.graph());
  FixedPorts ports;
  if (!options.rename.empty() || !options.drop_outputs.empty()) ports.take_from(model);
  edit_names(model, options);
  ports.give_to(model);
  edit_description(model, options);
  result.applied = result.unrepaired.empty() || options.force;
  return result;
}

}  // namespace

Value& value_to_edit(Span<Value*> values, std::string_view name, std::string_view kind) {
  const auto found = std::ranges::find(values, name, &Value::name);
  if (found != values.end()) return **found;
  std::vector<std::string_view> names;
  for (const Value* value : values) names.push_back(value->name());
  throw ArgumentError(unknown_name_message(kind, name, names));
}

void sweep_after_edit(Model& model) {
  drop_unneeded_annotations(model);
  remove_unused_values(model);
  RemoveUnusedFunctionsPass().run(model);
}

void edit_outputs(Model& model, const EditOptions& options) {
  Graph& graph = model.graph();
  std::vector<Value*> outputs(graph.outputs().begin(), graph.outputs().end());
  for (const std::string& name : options.drop_outputs) {
    if (std::ranges::count(options.add_outputs, name) > 0) {
      throw ArgumentError(quote(name) + " is both added and dropped");
    }
    std::erase(outputs, &value_to_edit(graph.outputs(), name, "output"));
  }
  if (!options.add_outputs.empty()) {
    const std::vector<Value*> values = values_defined_by(graph);
    const ShapeAnalysis analysis(model);
    DimWriter write(graph, analysis);
    for (const std::string& name : options.add_outputs) {
      Value& value = value_to_edit(values, name, "value of the main graph");
      if (std::ranges::count(outputs, &value) > 0) continue;
      if (!value.is_graph_input()) declare_added_output(value, analysis[value], write);
      outputs.push_back(&value);
    }
  }
  if (std::ranges::equal(outputs, graph.outputs())) return;
  if (outputs.empty()) throw ArgumentError("the model would have no output left");
  graph.set_outputs(outputs);
  if (!options.drop_outputs.empty()) sweep_after_edit(model);
}

// An inner value that has one of the new names, at any depth, makes way.
void edit_names(Model& model, const EditOptions& options) {
  if (options.rename.empty()) return;
  Graph& graph = model.graph();
  bool cites_names = !model.training_info.empty();
  for_each_node(graph, [&](const Node& node) { cites_names = cites_names || is_gradient(node); });
  if (cites_names) throw ArgumentError("the values of a model for training cannot be renamed");

  std::vector<Value*> interface(graph.inputs().begin(), graph.inputs().end());
  interface.insert(interface.end(), graph.outputs().begin(), graph.outputs().end());
  UniqueNames fresh;
  fresh.reserve_value_names(graph);
  std::vector<Value*> values;
  std::vector<std::string_view> names;
  HashSet<std::string_view> taken;
  for (const auto& [from, to] : options.rename) {
    values.push_back(&value_to_edit(interface, from, "input or output"));
    names.emplace_back(to);
    fresh.reserve(to);
    if (to.empty()) throw ArgumentError(quote(from) + " cannot have an empty name");
    const bool is_held = !options.rename.contains(to) &&
                         std::ranges::any_of(interface, [&, &name = to](const Value* other) {
                           return other->name() == name;
                         });
    if (is_held || !taken.insert(to).second) {
      throw ArgumentError("two inputs or outputs would be named " + quote(to));
    }
  }
  const HashSet<const Value*> renamed(values.begin(), values.end());
  for_each_graph(graph, [&](const Graph& inner) {
    for (Value* value : values_defined_by(inner)) {
      if (renamed.contains(value) || !taken.contains(value->name())) continue;
      value->set_name(fresh.generate(value->name()));
    }
  });
  graph.drop_unmatched_value_info();  // An entry could come to describe a renamed value.
  rename_values(values, names);
}

// A rehearsal on a copy, which shares the weights, is what lets a refusal change nothing.
EditResult edit(Model& model, const EditOptions& options) {
  EditResult rehearsal = edit_unguarded(*clone(model), options, true);
  return rehearsal.applied ? edit_unguarded(model, options, false) : rehearsal;
}

}  // namespace onnxkit
