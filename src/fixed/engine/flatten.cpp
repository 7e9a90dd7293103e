#include <algorithm>

#include "fixed/conventions.h"
#include "fixed/engine/names.h"
#include "fixed/engine/program.h"
#include "ir/scopes.h"
#include "onnxkit/support/limits.h"
#include "runtime/model_parts.h"
#include "support/nesting.h"
#include "support/strings.h"

namespace onnxkit::fixed::exact {
namespace {

bool leaves(const Value& value, const HashSet<const Node*>& layer) {
  for (const Use use : value.uses()) {
    if (!layer.contains(use.node)) return true;
  }
  return value.is_graph_output();
}

// The kernels count on it.
void check_arity(const Node& node, const Step& step) {
  const Schema& schema = *step.op->schema;
  for (size_t i = 0; i < std::max(step.inputs.size(), schema.inputs.size()); ++i) {
    const Parameter* parameter = schema.input_at(i);
    const bool is_given = i < step.inputs.size() && step.inputs[i] != kOmitted;
    if (!parameter) throw ArgumentError(describe(node) + " has too many inputs");
    if (!is_given && parameter->arity != Arity::kOptional) {
      throw ArgumentError(strformat("{} lacks its input {}", describe(node), i));
    }
  }
  if (step.outputs.empty() || !schema.output_at(step.outputs.size() - 1)) {
    throw ArgumentError(describe(node) + " has the wrong number of outputs");
  }
}

class Flattener {
 public:
  Flattener(const Model& model, Workspace& space, Program& program)
      : model_(model), functions_(model), space_(space), program_(program) {}

  void run() {
    Scope scope{.graph = model_.graph()};
    add_inputs(scope);
    add_initializers(scope);
    const std::vector<const Node*> nodes = runtime::nodes_in_order(scope.graph);
    for (size_t first = 0, end = 0; first < nodes.size(); first = end) {
      for (end = first + 1; end < nodes.size() && share_a_layer(*nodes[first], *nodes[end]);) ++end;
      add_layer(scope, std::span(nodes).subspan(first, end - first));
    }
    if (!unsupported_.empty()) throw ArgumentError(describe_unsupported());
    for (const Value* output : scope.graph.outputs()) {
      program_.outputs.push_back({std::string(output->name()), slot_of(scope, output)});
    }
  }

 private:
  struct Scope {
    const Graph& graph;
    HashMap<const Value*, Slot> slots;
    // Of a function: what the call gives, before the defaults.
    std::vector<Ref<Attr>> attrs;
    size_t depth = 0;
  };

  Slot define(Scope& scope, const Value& value) {
    program_.constants.emplace_back();
    return scope.slots[&value] = static_cast<Slot>(program_.constants.size() - 1);
  }

  static Slot slot_of(const Scope& scope, const Value* value) {
    if (!value) return kOmitted;
    const auto found = scope.slots.find(value);
    if (found != scope.slots.end()) return found->second;
    throw ArgumentError(describe(*value) + " is read, but nothing before defines it");
  }

  View load(const Value& value) {
    try {
      View view = to_view(space_, *value.const_value());
      view.is_constant = true;
      return view;
    } catch (const CannotEvaluate& error) {
      throw ArgumentError(strformat("{}: {}", describe(value), error.what()));
    }
  }

  void add_inputs(Scope& scope) {
    for (const Value* input : scope.graph.inputs()) {
      const bool has_default = input->is_initializer() && input->const_value();
      if (has_default && model_.ir_version < 4) continue;
      if (!input->type() || input->type()->kind() != TypeKind::kTensor) {
        throw ArgumentError(strformat("the exact engine takes only tensors, and input {} is none",
                                      quote(input->name())));
      }
      program_.ports.push_back({std::string(input->name()), input->type()->clone(),
                                input->shape() ? input->shape()->clone() : nullptr, has_default});
      program_.inputs.push_back(define(scope, *input));
      program_.defaults.push_back(has_default ? load(*input) : View());
    }
  }

  void add_initializers(Scope& scope) {
    for (const Value* value : scope.graph.initializers()) {
      const bool is_read = value->has_uses() || value->is_graph_output();
      if (!is_read || !value->const_value() || scope.slots.contains(value)) continue;
      const Slot slot = define(scope, *value);
      program_.constants[slot] = load(*value);
    }
  }

  // It keeps its table alive.
  std::shared_ptr<const Operator> operator_of(const Graph& graph, OpId op) {
    std::shared_ptr<OperatorTable>& table = tables_[&graph];
    if (!table) table = std::make_shared<OperatorTable>(model_, functions_, graph);
    return {table, &(*table)[op]};
  }

  bool is_call(const Node& node) { return operator_of(model_.graph(), node.op())->function; }

  bool share_a_layer(const Node& a, const Node& b) {
    const std::string_view prefix = layer_prefix(a.name());
    return !prefix.empty() && prefix == layer_prefix(b.name()) && !is_call(a) && !is_call(b);
  }

  void add_layer(Scope& scope, std::span<const Node* const> nodes) {
    const Node& head = *nodes.front();
    LayerSteps& layer = program_.layers.emplace_back();
    layer.is_call = is_call(head);
    const std::string_view prefix = layer.is_call ? "" : layer_prefix(head.name());
    layer.name = prefix.empty() ? head.name() : prefix;
    if (layer.name.empty() && head.output()) layer.name = head.output()->name();
    const HashSet<const Node*> members(nodes.begin(), nodes.end());
    for (const Node* node : nodes) {
      add_node(scope, *node);
      for (const Value* value : node->outputs()) {
        if (is_omitted_output(*value)) continue;
        const Slot slot = slot_of(scope, value);
        if (!prefix.empty()) note_inner(local_name(*value, prefix), slot);
        if (prefix.empty() || local_part(value->name(), prefix).empty() ||
            leaves(*value, members)) {
          layer.outputs.push_back({std::string(value->name()), slot});
        }
      }
    }
  }

  void note_inner(std::string_view local, Slot slot) {
    if (!names_a_division(local)) return;
    LayerSteps& layer = program_.layers.back();
    layer.divisions.push_back({strformat("{}{}{}", layer.name, kLayerSeparator, local), slot});
  }

  // A reference to an attribute that the caller lacks, and that has no default, is left out.
  static std::vector<Ref<Attr>> resolve_attrs(const Scope& scope, const Node& node) {
    std::vector<Ref<Attr>> attrs;
    for (const Attr* attr : node.attrs()) {
      const Attr* value = attr;
      if (attr->is_reference()) {
        const auto found = std::ranges::find(scope.attrs, attr->reference_target(), &Attr::name);
        value = found == scope.attrs.end() ? nullptr : found->get();
      }
      if (value && !value->graphs().empty()) {
        attrs.push_back(Attr::declaration(attr->name(), value->type()));
      } else if (value && value->has_value()) {
        attrs.push_back(value->renamed(attr->name()));
      }
    }
    return attrs;
  }

  void add_node(Scope& scope, const Node& node) {
    if (scope.depth > 0 && ++inlined_ > limits::kMaxInlinedNodes) {
      throw LimitError(
          strformat("its functions hold more than {} nodes in all", limits::kMaxInlinedNodes));
    }
    Step step{.op = operator_of(scope.graph, node.op())};
    for (const Value* input : node.inputs()) step.inputs.push_back(slot_of(scope, input));
    if (step.op->function) return add_call(scope, node, *step.op->function, step.inputs);
    for (const Value* output : node.outputs()) step.outputs.push_back(define(scope, *output));
    // Before opset 7, operators broadcast by other rules.
    if (!step.op->rule || !step.op->schema || step.op->opset < 7 || !can_run(node.op())) {
      unsupported_.try_emplace(to_string(node.op()), program_.layers.back().name);
      return;
    }
    check_arity(node, step);
    step.node = Node::create(node.op(), {}, step.outputs.size());
    for (const Ref<Attr>& attr : resolve_attrs(scope, node)) step.node->set_attr(attr);
    program_.layers.back().steps.push_back(std::move(step));
  }

  void add_call(Scope& outer, const Node& node, const Function& function, Span<Slot> inputs) {
    check_nesting(outer.depth + 1, "calls of functions");
    const Graph& body = function.body();
    if (inputs.size() > body.inputs().size() || node.outputs().size() > body.outputs().size()) {
      throw ArgumentError(describe(node) + " has more inputs or outputs than its function");
    }
    Scope scope{.graph = body, .attrs = resolve_attrs(outer, node), .depth = outer.depth + 1};
    scope.attrs.insert(scope.attrs.end(), function.attrs().begin(), function.attrs().end());
    for (size_t i = 0; i < body.inputs().size(); ++i) {
      scope.slots[body.inputs()[i]] = i < inputs.size() ? inputs[i] : kOmitted;
    }
    add_initializers(scope);
    for (const Node* inner : runtime::nodes_in_order(body)) {
      add_node(scope, *inner);
      for (const Value* value : inner->outputs()) {
        if (scope.depth == 1) note_inner(local_name(*value, {}), slot_of(scope, value));
      }
    }
    for (size_t i = 0; i < node.outputs().size(); ++i) {
      const Slot slot = slot_of(scope, body.outputs()[i]);
      if (slot == kOmitted) throw ArgumentError(describe(node) + " returns an input that it lacks");
      outer.slots[node.output(i)] = slot;
    }
  }

  std::string describe_unsupported() const {
    std::string list;
    for (const auto& [op, layer] : unsupported_) {
      list += strformat("{}{} (layer {})", list.empty() ? "" : ", ", escape(op), quote(layer));
    }
    return "the exact engine has no kernel, at the model's opset, for " + list;
  }

  const Model& model_;
  FunctionIndex functions_;
  Workspace& space_;
  Program& program_;
  HashMap<const Graph*, std::shared_ptr<OperatorTable>> tables_;
  HashMap<std::string, std::string> unsupported_;
  uint64_t inlined_ = 0;
};

}  // namespace

void flatten(const Model& model, Workspace& space, Program& program) {
  Flattener(model, space, program).run();
}

}  // namespace onnxkit::fixed::exact
