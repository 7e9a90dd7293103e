#include "onnxkit/ir/clone.h"

#include "ir/access.h"
#include "onnxkit/support/error.h"
#include "support/nesting.h"
#include "support/strings.h"

namespace onnxkit {

// Every value of a scope is copied before any input is connected, so order and cycles do not
// matter.
class Cloner::Impl {
 public:
  explicit Impl(OuterValues outer_values) : outer_values_(outer_values) {}

  Ref<Graph> clone_graph(const Graph& graph, size_t depth) {
    check_nesting(depth, "graphs");
    Ref<Graph> copy = Graph::create();
    if (graph.has_name()) copy->set_name(graph.name());
    copy->copy_annotations_from(graph);
    copy->opset_imports() = graph.opset_imports();
    copy->quantization_annotations() = graph.quantization_annotations();
    IrAccess::strays(*copy) = IrAccess::strays(graph);

    // A graph that is copied twice gets new values each time.
    const auto listed = [&](const Value& value) -> Value& {
      Value* earlier = find(value);
      if (earlier && earlier->graph() == copy.get()) return *earlier;
      return copy_value(value, IrAccess::create_value_beside(*copy));
    };
    for (const Value* value : graph.inputs()) copy->append_input(listed(*value));
    for (const Value* value : graph.initializers()) copy->register_initializer(listed(*value));
    for (const Node* node = graph.first_node(); node; node = node->next()) {
      copy_node(*node, copy->add_node(node->op(), {}, node->outputs().size()));
    }
    Node* node_copy = copy->first_node();
    for (const Node* node = graph.first_node(); node; node = node->next()) {
      connect(*node, *node_copy, depth);
      node_copy = node_copy->next();
    }
    for (const Value* value : graph.outputs()) copy->append_output(listed(*value));
    return copy;
  }

  std::vector<Ref<Node>> clone_nodes(Span<Node*> nodes) {
    std::vector<Ref<Node>> result;
    result.reserve(nodes.size());
    for (const Node* node : nodes) {
      result.push_back(Node::create(node->op(), {}, node->outputs().size()));
      copy_node(*node, *result.back());
    }
    for (size_t i = 0; i < nodes.size(); ++i) connect(*nodes[i], *result[i], 0);
    return result;
  }

  Ref<Attr> clone_attr(Attr& attr, size_t depth) {
    if (attr.is_reference() && resolver) return resolver(attr);
    if (attr.graphs().empty()) return &attr;

    std::vector<Ref<Graph>> held;
    std::vector<Graph*> graphs;
    for (const Graph* graph : attr.graphs()) {
      graphs.push_back(held.emplace_back(clone_graph(*graph, depth + 1)).get());
    }
    Ref<Attr> copy = attr.type() == AttrType::kGraph ? Attr::of_graph(attr.name(), *graphs.front())
                                                     : Attr::of_graphs(attr.name(), graphs);
    copy->copy_annotations_from(attr);
    return copy;
  }

  Value* find(const Value& value) const noexcept {
    const auto found = copies.find(&value);
    return found == copies.end() ? nullptr : found->second.get();
  }

  HashMap<const Value*, Ref<Value>> copies;
  std::function<Ref<Attr>(const Attr&)> resolver;

 private:
  Value& copy_value(const Value& value, Value& copy) {
    if (value.has_name()) IrAccess::set_bare_name(copy, value.name());
    if (value.type()) copy.set_type(value.type()->clone());
    if (value.shape()) copy.set_shape(value.shape()->clone());
    copy.set_const_value(value.const_value());
    copy.copy_annotations_from(value);
    IrAccess::set_value_info_position(copy, IrAccess::value_info_position(value));
    copies[&value] = &copy;
    return copy;
  }

  void copy_node(const Node& node, Node& copy) {
    if (node.has_name()) copy.set_name(node.name());
    copy.copy_annotations_from(node);
    for (size_t i = 0; i < node.outputs().size(); ++i) copy_value(*node.output(i), *copy.output(i));
  }

  Value* input_for(Value& value, const Node& reader, const Node& reader_copy) {
    if (const auto found = copies.find(&value); found != copies.end()) return found->second.get();
    if (outer_values_ == OuterValues::kRefuse) {
      throw ArgumentError(strformat("{} reads {}, which is not part of what is being copied",
                                    describe(reader), describe(value)));
    }
    if (outer_values_ == OuterValues::kShare) return &value;
    return &copy_value(value, IrAccess::create_value_beside(reader_copy));
  }

  void connect(const Node& node, Node& copy, size_t depth) {
    copy.resize_inputs(node.inputs().size());
    for (size_t i = 0; i < node.inputs().size(); ++i) {
      if (Value* input = node.input(i)) copy.set_input(i, input_for(*input, node, copy));
    }
    for (Attr* attr : node.attrs()) {
      if (const Ref<Attr> attr_copy = clone_attr(*attr, depth)) {
        IrAccess::append_attr(copy, *attr_copy);
      }
    }
    if (!node.device_configurations().empty()) copy_sharding(node, copy);
  }

  // A mapped input has another name than the one that the specifications cite.
  static void copy_sharding(const Node& node, Node& copy) {
    HashMap<std::string_view, const Value*> new_inputs;
    for (size_t i = 0; i < node.inputs().size(); ++i) {
      if (node.input(i)) new_inputs.emplace(node.input(i)->name(), copy.input(i));
    }
    const auto original = node.device_configurations();
    std::vector<NodeDeviceConfiguration> configurations(original.begin(), original.end());
    for (NodeDeviceConfiguration& configuration : configurations) {
      std::vector<ShardingSpec> kept;
      for (ShardingSpec& spec : configuration.sharding_specs) {
        if (const auto input = new_inputs.find(spec.tensor_name); input != new_inputs.end()) {
          if (!input->second) continue;
          spec.tensor_name = input->second->name();
        }
        kept.push_back(std::move(spec));
      }
      configuration.sharding_specs = std::move(kept);
    }
    copy.set_device_configurations(std::move(configurations));
  }

  OuterValues outer_values_;
};

Cloner::Cloner(OuterValues outer_values) : impl_(std::make_unique<Impl>(outer_values)) {}

Cloner::~Cloner() = default;

void Cloner::map(const Value& from, Value* to) { impl_->copies[&from] = to; }

Value* Cloner::find(const Value& value) const noexcept { return impl_->find(value); }

void Cloner::set_reference_resolver(std::function<Ref<Attr>(const Attr&)> resolver) {
  impl_->resolver = std::move(resolver);
}

Ref<Graph> Cloner::clone(const Graph& graph) { return impl_->clone_graph(graph, 0); }

std::vector<Ref<Node>> Cloner::clone(Span<Node*> nodes) { return impl_->clone_nodes(nodes); }

Ref<Attr> Cloner::clone(Attr& attr) { return impl_->clone_attr(attr, 0); }

Ref<Graph> clone(const Graph& graph, OuterValues outer_values) {
  return Cloner(outer_values).clone(graph);
}

Ref<Function> clone(const Function& function) {
  Cloner cloner(OuterValues::kCopy);
  Ref<Function> copy = Function::create(function.id(), cloner.clone(function.body()));
  for (const Ref<Attr>& attr : function.attrs()) copy->attrs().push_back(cloner.clone(*attr));
  return copy;
}

Ref<Model> shallow_copy(const Model& model) {
  Ref<Model> copy = Model::create(&model.graph(), model.ir_version);
  copy->copy_annotations_from(model);
  copy->producer_name = model.producer_name;
  copy->producer_version = model.producer_version;
  copy->domain = model.domain;
  copy->model_version = model.model_version;
  copy->device_configurations = model.device_configurations;
  copy->functions = model.functions;
  copy->training_info = model.training_info;
  IrAccess::set_origin(*copy, IrAccess::origin(model));
  return copy;
}

Ref<Model> clone(const Model& model) {
  Ref<Model> copy = shallow_copy(model);
  copy->set_graph(clone(model.graph()));
  for (Ref<Function>& function : copy->functions) function = clone(*function);
  for (TrainingInfo& step : copy->training_info) {
    if (step.initialization) step.initialization = clone(*step.initialization);
    if (step.algorithm) step.algorithm = clone(*step.algorithm);
  }
  return copy;
}

}  // namespace onnxkit
