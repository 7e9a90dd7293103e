#include "passes/surgery/merge_graphs.h"

#include "onnxkit/ir/traversal.h"
#include "onnxkit/ir/unique_names.h"
#include "passes/surgery/value_names.h"

namespace onnxkit::surgery {
namespace {

class GraphMerger {
 public:
  GraphMerger(Graph& first, Graph& second, const std::vector<Joint>& joints)
      : first_(first), second_(second), outputs_(second.outputs().begin(), second.outputs().end()) {
    for (const Joint& joint : joints) kept_for_.emplace(joint.replaced, joint.kept);
    names_.reserve_value_names(first);
    names_.reserve_value_names(second);
  }

  void run() {
    second_.set_outputs({});
    connect();
    make_way_for_interface();
    rename_second();
    rename_nodes();
    move_content();
  }

 private:
  void connect() {
    // An output that only passes an input on keeps its name.
    for (Value*& output : outputs_) {
      const auto found = kept_for_.find(output);
      if (found == kept_for_.end()) continue;
      Value*& stand_in = passed_on_[output];
      if (!stand_in)
        stand_in = found->second->name() == output->name() ? found->second : &add_copy(*output);
      output = stand_in;
    }
    std::vector<Value*> inputs(second_.inputs().begin(), second_.inputs().end());
    std::erase_if(inputs, [&](Value* input) { return kept_for_.contains(input); });
    second_.set_inputs(inputs);
    for (const auto& [replaced, kept] : kept_for_) {
      replaced->replace_all_uses_with(*kept);
      if (replaced->is_initializer()) second_.remove_initializer(*replaced);
    }
  }

  Value& add_copy(Value& value) {
    constexpr int64_t kAnyOpset = 16;  // The first in which Identity takes every kind of type.
    if (!first_.opset_version()) first_.set_opset_version("", kAnyOpset);
    Value& copy = *second_.add_node("Identity", {&value}).output();
    copy.set_name(value.name());
    copy.set_type(value.type());
    copy.set_shape(value.shape());
    copy.copy_annotations_from(value);
    copies_.insert(&value);
    return copy;
  }

  // Inputs and outputs of the second model keep their names before inner values of the first.
  void make_way_for_interface() {
    const ValuesByName inputs = by_name(second_.inputs());
    const ValuesByName outputs = by_name(outputs_);
    Renames renames;
    for_each_graph(first_, [&](const Graph& graph) {
      for_each_definition(graph, [&](const Value& value) {
        if (&graph == &first_ && (value.is_graph_input() || value.is_graph_output())) return;
        const Value* output = find_value(outputs, value.name());
        if (inputs.contains(value.name()) || (output && output != &value)) plan(renames, value);
      });
    });
    rename_everywhere(first_, renames);
  }

  void rename_second() {
    UniqueNames in_first;
    in_first.reserve_value_names(first_);
    Renames renames;
    for_each_graph(second_, [&](const Graph& graph) {
      for_each_definition(graph, [&](const Value& value) {
        if (in_first.is_taken(value.name())) plan(renames, value);
      });
    });
    // These values are gone, but may be cited. A copy has taken over the name of its value.
    for (const auto& [replaced, kept] : kept_for_) {
      if (!copies_.contains(replaced)) renames[std::string(replaced->name())] = kept->name();
    }
    rename_everywhere(second_, renames);
  }

  void plan(Renames& renames, const Value& value) {
    const auto [entry, is_new] = renames.try_emplace(std::string(value.name()));
    if (is_new) entry->second = names_.generate(value.name());
  }

  void rename_nodes() const {
    UniqueNames in_first;
    in_first.reserve_node_names(first_);
    UniqueNames in_both;
    in_both.reserve_node_names(first_);
    in_both.reserve_node_names(second_);
    for_each_node(second_, [&](Node& node) {
      if (node.name().empty() || !in_first.is_taken(node.name())) return;
      node.set_name(in_both.generate(node.name()));
    });
  }

  void move_content() {
    const std::vector<Value*> inputs(second_.inputs().begin(), second_.inputs().end());
    const std::vector<Value*> initializers = second_.initializers();
    second_.set_inputs({});
    for (Value* value : initializers) {
      second_.remove_initializer(*value);
      first_.register_initializer(*value);
    }
    for (Value* value : inputs) first_.append_input(*value);
    while (Node* node = second_.first_node()) {
      second_.remove(*node);
      first_.append(*node);
    }
    const HashSet<Value*> listed(first_.outputs().begin(), first_.outputs().end());
    for (Value* value : outputs_) {
      if (!listed.contains(value)) first_.append_output(*value);
    }

    HashSet<std::string> annotated;
    auto& annotations = first_.quantization_annotations();
    for (const QuantizationAnnotation& each : annotations) annotated.insert(each.tensor_name);
    for (const QuantizationAnnotation& each : second_.quantization_annotations()) {
      if (!annotated.contains(each.tensor_name)) annotations.push_back(each);
    }
  }

  Graph& first_;
  Graph& second_;
  std::vector<Value*> outputs_;  // Of the second graph.
  HashMap<Value*, Value*> kept_for_;
  HashMap<Value*, Value*> passed_on_;
  HashSet<const Value*> copies_;  // The replaced values that an Identity node copies.
  UniqueNames names_;
};

}  // namespace

void merge_graphs(Graph& first, Graph& second, const std::vector<Joint>& joints) {
  GraphMerger(first, second, joints).run();
}

}  // namespace onnxkit::surgery
