#include "passes/precision/retype.h"

#include <algorithm>

#include "passes/names.h"
#include "support/strings.h"

namespace onnxkit::precision {
namespace {

// What becomes of one value. The plan reads the graph, so all are made before the first edit.
struct Change {
  Value* value = nullptr;
  DataType made = DataType::kUndefined;
  /// The one of its two types that it is not made in, and who wants that.
  DataType other = DataType::kUndefined;
  std::vector<std::pair<Node*, size_t>> other_readers = {};
  bool is_output_as_other = false;
};

// Types are shared, so a value gets its own.
void declare_dtype(Value& value, DataType dtype) {
  if (value.dtype() == dtype || value.dtype() == DataType::kUndefined) return;
  Ref<Type> type = value.type()->clone();
  type->set_dtype(dtype);
  value.set_type(std::move(type));
}

class Retyper {
 public:
  Retyper(const Model& model, const Survey& survey, PrecisionResult& result)
      : model_(model), survey_(survey), result_(result), names_(survey.tree) {}

  Change change_of(Value& value, const Plan& plan) const {
    const bool is_target = plan.is_made_as_target(value);
    Change change = {.value = &value, .made = survey_[value].dtype, .other = survey_.target};
    if (is_target) std::swap(change.made, change.other);
    for (const auto& [reader, index] : value.uses()) {
      if (plan.wanted_by(*reader, index) == (is_target ? Want::kOriginal : Want::kTarget)) {
        change.other_readers.emplace_back(reader, index);
      }
    }
    change.is_output_as_other =
        value.is_graph_output() && plan.is_listed_as_target(value) != is_target;
    return change;
  }

  void convert_attrs(Node& node) const {
    if (survey_.is_cast(node)) return node.set_attr(cast_attr(survey_.target));
    if (node.op().is("ConstantOfShape")) {
      return node.set_attr(
          Attr::of_tensor("value", converted_tensor(*fill_of(node), survey_.target)));
    }
    for (const char* name : {"dtype", "output_datatype", "output_dtype"}) retarget(node, name);
    if (!survey_.widens()) return;
    for (const char* name : {"stash_type", "softmax_precision", "precision"}) retarget(node, name);
  }

  void apply(const Change& change) {
    Value& value = *change.value;
    const ValueNote& note = survey_[value];
    declare_dtype(value, change.made);
    if (note.tensor && change.made != note.dtype) replace_content(value, *note.tensor);
    if (change.other_readers.empty() && !change.is_output_as_other) return;
    Value& twin = twin_of(change);
    for (const auto& [reader, index] : change.other_readers) reader->set_input(index, &twin);
    if (change.is_output_as_other) hand_over_output(value, twin, change.other);
  }

  // After all else, since it frees values.
  void remove_if_idle(Node& cast, const HashMap<const Value*, DataType>& types) {
    Value* source = cast.input(0);
    Value& result = *cast.output();
    if (!source || survey_.tree.is_cited(result)) return;
    const auto type_of = [&](const Value& value) {
      const auto found = types.find(&value);
      return found == types.end() ? survey_[value].dtype : found->second;
    };
    if (type_of(*source) != survey_.target || type_of(result) != survey_.target) return;
    if (result.is_graph_output() && !take_over_output(*source, result)) return;
    result.replace_all_uses_with(*source, true);
    cast.graph()->erase(cast);
    ++result_.casts_removed;
  }

 private:
  bool take_over_output(Value& source, Value& output) const {
    if (!source.producer() || source.is_graph_output() || source.graph() != output.graph() ||
        survey_.tree.is_cited(source)) {
      return false;
    }
    source.set_name(output.name());
    source.set_type(output.type());
    source.set_shape(output.shape());
    source.copy_annotations_from(output);
    return true;
  }

  Ref<Attr> cast_attr(DataType to) const {
    if (survey_.tree.opset() >= 6) return Attr::of_int("to", static_cast<int64_t>(to));
    return Attr::of_string("to", to == DataType::kFloat ? "FLOAT" : "FLOAT16");
  }

  void retarget(Node& node, std::string_view name) const {
    const Attr* attr = node.find_attr(name);
    if (!attr || attr->type() != AttrType::kInt || !attr->has_value()) return;
    if (is_source(static_cast<DataType>(attr->as_int()), survey_.target)) {
      node.set_attr(Attr::of_int(name, static_cast<int64_t>(survey_.target)));
    }
  }

  static Ref<Attr> constant_attr(const Ref<Tensor>& tensor) {
    return Attr::of_tensor(tensor->sparse() ? "sparse_value" : "value", tensor);
  }

  void replace_content(Value& value, const Tensor& original) {
    const Ref<Tensor> tensor = converted_tensor(original, survey_.target);
    ++result_.converted_tensors;
    if (value.const_value()) value.set_const_value(tensor);
    if (Node* constant = value.producer()) {
      const Ref<Attr> old = constant->attrs().front();
      constant->remove_attr(old->name());
      constant->set_attr(constant_attr(tensor));
    }
  }

  // The same value in its other type.
  Value& twin_of(const Change& change) {
    Value& value = *change.value;
    const ValueNote& note = survey_[value];
    const std::string name = name_for(value, change.other);
    if (note.is_constant && !change.is_output_as_other) {
      if (change.other == survey_.target) ++result_.converted_tensors;
      const Ref<Tensor> tensor = converted_tensor(*note.tensor, change.other);
      if (model_.ir_version >= 4) return value.graph()->add_initializer(name, tensor);
      return define_after(value, "Constant", {}, constant_attr(tensor), name);
    }
    // Going back from an exact widening gives what it read.
    const Node* producer = value.producer();
    if (producer && survey_.is_cast(*producer) && producer->input(0) &&
        change.other == survey_.target && change.made == DataType::kFloat &&
        !change.is_output_as_other && survey_[*producer->input(0)].dtype == change.other) {
      return *producer->input(0);
    }
    ++result_.casts_added;
    return define_after(value, "Cast", {&value}, cast_attr(change.other), name);
  }

  std::string name_for(const Value& value, DataType dtype) {
    return names_.generate(strformat("{}_{}", value.name(), to_string(dtype)));
  }

  static Value& define_after(const Value& value, OpId op, Span<Value*> inputs,
                             const Ref<Attr>& attr, std::string_view name) {
    const Ref<Node> node = Node::create(op, inputs);
    node->set_attr(attr);
    node->output()->set_name(name);
    Graph& graph = *value.graph();
    if (Node* producer = value.producer()) {
      producer->graph()->insert_after(*producer, *node);
    } else if (Node* first = graph.first_node()) {
      graph.insert_before(*first, *node);
    } else {
      graph.append(*node);
    }
    return *node->output();
  }

  // The output keeps its name and its description.
  void hand_over_output(Value& value, Value& twin, DataType dtype) {
    Graph& graph = *value.graph();
    const std::string name(value.name());
    value.set_name(
        name_for(value, dtype == survey_.target ? survey_[value].dtype : survey_.target));
    twin.set_name(name);
    twin.set_type(value.type());
    declare_dtype(twin, dtype);
    twin.set_shape(value.shape());
    twin.copy_annotations_from(value);
    for (size_t i = 0; i < graph.outputs().size(); ++i) {
      if (graph.outputs()[i] == &value) graph.set_output(i, twin);
    }
  }

  const Model& model_;
  const Survey& survey_;
  PrecisionResult& result_;
  FreshNames names_;
};

void report_range(const Change& change, const Survey& survey, FitCache& fits,
                  PrecisionResult& result) {
  const Value& value = *change.value;
  const bool is_filled = value.producer() && value.producer()->op().is("ConstantOfShape");
  const Ref<Tensor> tensor = is_filled ? fill_of(*value.producer()) : survey[value].tensor;
  const Fit fit = tensor ? fits.of(*tensor) : Fit();
  if (fit.overflow == 0 && fit.underflow == 0) return;
  const bool is_converted = change.made == survey.target || !change.other_readers.empty();
  result.out_of_range.push_back(
      {std::string(value.name()), fit.overflow, fit.underflow, is_converted});
}

}  // namespace

void retype(Model& model, const Survey& survey, const Plan& plan, FitCache& fits,
            PrecisionResult& result) {
  Retyper retyper(model, survey, result);
  std::vector<Change> changes;
  HashMap<const Value*, DataType> types;
  for (Value* value : survey.values) {
    changes.push_back(retyper.change_of(*value, plan));
    types.try_emplace(value, changes.back().made);
    report_range(changes.back(), survey, fits, result);
  }
  std::vector<Node*> casts;
  for (Node* node : survey.nodes) {
    if (survey.is_cast(*node) && node->output()) casts.push_back(node);
    if (!plan.converts(*node)) continue;
    retyper.convert_attrs(*node);
    ++result.converted_nodes;
  }
  for (const Change& change : changes) retyper.apply(change);
  for (Node* cast : casts) retyper.remove_if_idle(*cast, types);
  for (Graph* graph : survey.tree.graphs()) graph->drop_unmatched_value_info();
}

}  // namespace onnxkit::precision
