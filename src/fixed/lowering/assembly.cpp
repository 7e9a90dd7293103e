#include "fixed/lowering/assembly.h"

#include <algorithm>

#include "fixed/conventions.h"
#include "fixed/lowering/body.h"
#include "onnxkit/format/binary.h"
#include "support/strings.h"

namespace onnxkit::fixed {
namespace {

constexpr int64_t kLeastOpset = 18;
// The first with functions.
constexpr int64_t kLeastIrVersion = 8;

// The body does not read them. They tell a compiler of circuits what the layer is.
bool describes_layer(const LayerInfo& layer, const Attr& attr) {
  const AttrType type = attr.type();
  return (type == AttrType::kInt || type == AttrType::kInts || type == AttrType::kString) &&
         layer.op != "Cast" && attr.name() != "stash_type" &&
         (type != AttrType::kInts || !attr.as_ints().empty());
}

}  // namespace

Assembly::Assembly(const Model& source, bool inline_layers)
    : model_(Model::create(Graph::create(source.graph().name()),
                           std::max(source.ir_version, kLeastIrVersion))),
      opset_(std::max(source.graph().opset_version().value_or(0), kLeastOpset)),
      inline_layers_(inline_layers) {
  model_->copy_annotations_from(source);
  model_->producer_name = source.producer_name;
  model_->producer_version = source.producer_version;
  model_->domain = source.domain;
  model_->model_version = source.model_version;
  graph().copy_annotations_from(source.graph());
  if (graph().name().empty()) graph().set_name("main");
  graph().set_opset_version("", opset_);
  value_names_.reserve_value_names(source.graph());
  node_names_.reserve_node_names(source.graph());
}

std::vector<Value*> Assembly::add_layer(const LayerInfo& layer, const Ref<Graph>& body,
                                        Span<Value*> inputs) {
  finish_body(*body);
  std::vector<Value*> outputs = inline_layers_ || layer.is_index ? add_inlined(layer, *body, inputs)
                                                                 : add_call(layer, body, inputs);
  for (size_t i = 0; i < outputs.size(); ++i) outputs[i]->set_name(layer.outputs[i].name);
  return outputs;
}

std::vector<Value*> Assembly::add_call(const LayerInfo& layer, const Ref<Graph>& body,
                                       Span<Value*> inputs) {
  body->set_opset_version("", opset_);
  const Ref<Function> function = Function::create(OpId(kDomain, layer.op), body);
  std::vector<Ref<Attr>> attrs;
  for (const Ref<Attr>& attr : layer.attrs) {
    if (!describes_layer(layer, *attr)) continue;
    attrs.push_back(attr);
    function->attrs().push_back(Attr::declaration(attr->name()));
  }
  Node& call = graph().add_node(share_function(function), inputs, body->outputs().size());
  call.set_name(layer.name);
  for (const Ref<Attr>& attr : attrs) call.set_attr(attr);
  return {call.outputs().begin(), call.outputs().end()};
}

OpId Assembly::share_function(const Ref<Function>& function) {
  const auto [entry, is_new] = functions_.try_emplace(encode(*function), function->id());
  if (!is_new) return entry->second;
  std::string op(function->id().type());
  std::ranges::replace(op, '.', '_');
  entry->second = OpId(kDomain, strformat("{}_{}", op, function_counts_[op]++));
  function->set_id(entry->second);
  model_->functions.push_back(function);
  graph().set_opset_version(kDomain, 1);
  return entry->second;
}

std::vector<Value*> Assembly::add_inlined(const LayerInfo& layer, const Graph& body,
                                          Span<Value*> inputs) {
  HashMap<const Value*, Value*> copies;
  for (size_t i = 0; i < inputs.size(); ++i) copies[body.inputs()[i]] = inputs[i];
  const auto within_layer = [&](const auto& local) {
    return strformat("{}{}{}", layer.name, kLayerSeparator, local);
  };
  size_t count = 0;
  for (const Node& node : body) {
    if (node.op().is("Constant") && !node.output()->is_graph_output()) {
      copies[node.output()] = share_constant(node.attrs()[0]->as_tensor());
      continue;
    }
    std::vector<Value*> operands;
    for (const Value* input : node.inputs()) operands.push_back(input ? copies.at(input) : nullptr);
    Node& copy = graph().add_node(node.op(), operands, node.outputs().size());
    copy.set_name(node_names_.generate(within_layer(count++)));
    for (Attr* attr : node.attrs()) copy.set_attr(Ref<Attr>(attr));
    for (const Value* output : node.outputs()) {
      copies[output] = copy.output(output->index());
      copies[output]->set_name(new_value_name(within_layer(output->name())));
    }
  }
  if (count == 1 && layer.name.find(kLayerSeparator) == std::string::npos) {
    graph().last_node()->set_name(layer.name);
  }
  std::vector<Value*> outputs;
  for (const Value* output : body.outputs()) outputs.push_back(copies.at(output));
  return outputs;
}

Value* Assembly::share_constant(const Tensor& tensor) {
  Value*& value = constants_[encode(tensor)];
  if (!value) value = &graph().add_initializer(new_value_name("fixed_constant"), tensor.clone());
  return value;
}

}  // namespace onnxkit::fixed
