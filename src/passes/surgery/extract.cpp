#include "onnxkit/passes/extract.h"

#include <optional>

#include "onnxkit/analysis/shapes.h"
#include "onnxkit/ir/clone.h"
#include "onnxkit/ir/unique_names.h"
#include "onnxkit/passes/common.h"
#include "onnxkit/support/error.h"
#include "ops/newer_opset.h"
#include "passes/dim_writer.h"
#include "passes/fixed_ports.h"
#include "passes/surgery/cut.h"
#include "passes/surgery/value_names.h"
#include "support/strings.h"

namespace onnxkit::surgery {
namespace {

// Declares the values that join the interface, as inference over the whole model has them.
class InterfaceTypes {
 public:
  InterfaceTypes(const Model& model, bool allow_unknown_rank)
      : analysis_(model),
        write_(model.graph(), analysis_),
        allow_unknown_rank_(allow_unknown_rank) {}

  void declare(const Value& original, Value& copy) {
    const bool is_interface = original.is_graph_input() || original.is_graph_output();
    if (is_interface && original.type() && original.shape()) return;
    const Fact& fact = analysis_[original];
    if (const Ref<Type> type = fact.type(); type && !(copy.type() && *copy.type() == *type)) {
      if (copy.type()) copy.set_shape(nullptr);  // It was of something else.
      copy.set_type(type);
    }
    if (!copy.type()) refuse(original, "type", "");
    if (fact.shape && copy.dtype() != DataType::kUndefined) set_sizes(copy, *fact.shape);
    const bool lacks_rank = copy.type()->kind() == TypeKind::kTensor && !copy.shape();
    if (lacks_rank && !is_interface && !allow_unknown_rank_) {
      refuse(original, "rank", ", or accept that with --allow-unknown-rank");
    }
  }

 private:
  void set_sizes(Value& copy, const Dims& sizes) {
    if (!copy.shape() || copy.shape()->rank() != sizes.size()) {
      copy.set_shape(Shape::create(std::vector<Dim>(sizes.size())));
    }
    for (size_t axis = 0; axis < sizes.size(); ++axis) {
      copy.shape()->set_dim(axis, write_.for_interface(sizes[axis]));
    }
  }

  [[noreturn]] static void refuse(const Value& value, std::string_view what,
                                  std::string_view or_else) {
    const Node* producer = value.producer();
    throw ArgumentError(strformat(
        "the {} of {}{} cannot be inferred{}; cut elsewhere, or declare it in value_info{}", what,
        describe(value), producer ? ", from " + describe(*producer) + "," : "",
        note_on_newer_opset(value), or_else));
  }

  ShapeAnalysis analysis_;
  DimWriter write_;
  bool allow_unknown_rank_;
};

Ref<Value> copy_declaration(const Value& value) {
  Ref<Value> copy = Value::create(value.name());
  if (value.type()) copy->set_type(value.type()->clone());
  if (value.shape()) copy->set_shape(value.shape()->clone());
  copy->copy_annotations_from(value);
  return copy;
}

// A node stays for its other outputs when one of them became an input. That one then goes unread.
void prefer_inputs(const Cut& cut, Graph& part, Cloner& cloner) {
  std::optional<UniqueNames> names;
  for (size_t i = 0; i < cut.inputs.size(); ++i) {
    Value& input = *part.inputs()[i];
    Value& computed = *cloner.find(*cut.inputs[i]);
    if (&computed == &input) continue;
    if (!names) names.emplace().reserve_value_names(part);
    computed.replace_all_uses_with(input);
    computed.set_const_value(nullptr);
    computed.set_name(names->generate(input.name()));
    cloner.map(*cut.inputs[i], &input);
  }
}

Ref<Graph> copy_part(const Graph& graph, const Cut& cut, InterfaceTypes& types) {
  Ref<Graph> part = graph.has_name() ? Graph::create(graph.name()) : Graph::create();
  part->copy_annotations_from(graph);
  part->opset_imports() = graph.opset_imports();

  Cloner cloner(OuterValues::kRefuse);
  const auto copy_of = [&](const Value& value) -> Value& {
    if (!cloner.find(value)) cloner.map(value, copy_declaration(value).get());
    return *cloner.find(value);
  };
  for (const Value* value : cut.inputs) {
    types.declare(*value, copy_of(*value));
    part->append_input(copy_of(*value));
  }
  for (const Value* value : cut.initializers) {
    part->register_initializer(copy_of(*value));
    copy_of(*value).set_const_value(value->const_value());
  }
  for (const Ref<Node>& node : cloner.clone(cut.nodes)) part->append(*node);
  prefer_inputs(cut, *part, cloner);
  for (const Value* value : cut.outputs) {
    types.declare(*value, copy_of(*value));
    part->append_output(copy_of(*value));
  }
  part->quantization_annotations() = cut.annotations;
  return part;
}

}  // namespace
}  // namespace onnxkit::surgery

namespace onnxkit {

Ref<Model> extract(const Model& model, const ExtractOptions& options) {
  const surgery::Cut cut = surgery::find_cut(model, options);
  surgery::InterfaceTypes types(model, options.allow_unknown_rank);
  Ref<Model> part = shallow_copy(model);
  part->set_graph(surgery::copy_part(model.graph(), cut, types));
  part->training_info.clear();
  FixedPorts ports;
  ports.take_from(*part);
  ports.give_to(*part);

  RemoveUnusedFunctionsPass().run(*part);
  for (Ref<Function>& function : part->functions) function = clone(*function);
  RemoveUnusedOpsetsPass().run(*part);
  // An input is defined before every subgraph, which the value that it stands for was not.
  surgery::unhide_names(*part);
  return part;
}

}  // namespace onnxkit
