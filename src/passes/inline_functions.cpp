// y = F<rate = 2>(x)   F(v) => (r) { t = f<a = @rate>(v); r = g(t) }
//   ->   t = f<a = 2>(x); y = g(t)
//
// A call means its function's body, with the call's inputs and attributes put in. The operators of
// the body mean the same in the caller only under the same opset versions. Outer calls go first, so
// an attribute that a caller leaves out is absent by the time an inner function looks for it, and
// takes that function's default.

#include <algorithm>
#include <optional>

#include "onnxkit/ir/clone.h"
#include "onnxkit/passes/common.h"
#include "passes/inline_plan.h"
#include "passes/names.h"
#include "passes/rewiring.h"
#include "support/nesting.h"

namespace onnxkit {
namespace {

using CallCounts = std::vector<InlineFunctionsPass::CallCount>;

// What a reference to one of the function's attributes becomes. Null drops it.
Ref<Attr> resolve(const Attr& reference, const Node& call, const Function& function) {
  Attr* given = call.find_attr(reference.reference_target());
  if (!given) given = function.find_attr(reference.reference_target());
  if (!given || (!given->has_value() && !given->is_reference())) return nullptr;
  // Each place gets a graph of its own, which goes on reading the caller's values.
  const Ref<Attr> attr =
      given->graphs().empty() ? given : Cloner(OuterValues::kShare).clone(*given);
  return attr->name() == reference.name() ? attr : attr->renamed(reference.name());
}

// Inlines the calls of one tree.
class Inliner {
 public:
  Inliner(const Model& model, const GraphTree& tree, const Function* host, const InlinePlan& plan,
          const InlineFunctionsOptions& options, CallCounts& counts)
      : model_(model),
        tree_(tree),
        host_(host),
        plan_(plan),
        options_(options),
        counts_(counts),
        value_names_(tree) {
    for (const OpsetImport& entry : tree.root().opset_imports()) {
      versions_[std::string(canonical_domain(entry.domain))] = entry.version;
    }
  }

  size_t run() {
    visit(tree_.root(), 0);
    if (inlined_ > 0) separate_names(tree_);
    return inlined_;
  }

 private:
  void visit(Graph& graph, size_t depth) {
    check_nesting(depth, "graphs");
    const Node* next_original = graph.first_node();
    for (Node* node = graph.first_node(); node;) {
      const auto callee = tree_.functions().find(node->op());
      if (node == next_original) {
        next_original = node->next();
        if (callee && depth == 0) ++counts_[*callee].direct;
      }
      if (callee && can_inline(*node, *callee)) {
        const Node* previous = node->previous();
        replace_call(*node, *callee);
        node = previous ? previous->next() : graph.first_node();  // The copies may be calls too.
      } else {
        for_each_subgraph(*node, [&](Graph& inner) { visit(inner, depth + 1); });
        node = node->next();
      }
    }
  }

  bool can_inline(const Node& call, size_t callee) const {
    const Function& function = *model_.functions[callee];
    const Graph& body = function.body();
    if (!plan_.callees[callee].is_inlinable || call.inputs().size() > body.inputs().size() ||
        call.outputs().size() > body.outputs().size() || !call.device_configurations().empty() ||
        !call.unknown_fields().empty()) {
      return false;
    }
    // The copies of a graph that is passed in get new names, which citations would not follow.
    if (tree_.has_citations() && call.has_subgraphs()) return false;
    for (const OpsetImport& entry : plan_.callees[callee].imports) {
      const auto found = versions_.find(entry.domain);
      if (found != versions_.end() && found->second != entry.version) return false;
    }
    return std::ranges::none_of(
               call.attrs(), [&](const Attr* attr) { return may_need_default(*attr, function); }) &&
           can_bind_outputs(call, body);
  }

  // A reference in a function that stays may turn out absent, and only a call can fall back then.
  bool may_need_default(const Attr& attr, const Function& function) const {
    if (!attr.is_reference()) return false;
    const Attr* inner = function.find_attr(attr.name());
    const Attr* outer = host_ ? host_->find_attr(attr.reference_target()) : nullptr;
    return inner && inner->has_value() && !(outer && outer->has_value());
  }

  // Whether a result keeps its name even when no node of the body produces it alone.
  bool needs_own_node(const Value& result) const {
    return result.is_graph_output() || tree_.is_cited(result);
  }

  bool can_bind_outputs(const Node& call, const Graph& body) const {
    HashSet<const Value*> seen;
    for (const Value* result : call.outputs()) {
      const Value* formal = body.outputs()[result->index()];
      if (is_omitted_output(*result)) continue;
      const bool is_repeat = call.outputs().size() > 1 && !seen.insert(formal).second;
      if (formal->is_graph_input()) {
        const size_t position = std::ranges::find(body.inputs(), formal) - body.inputs().begin();
        if (!call.input(position) || call.input(position)->producer() == &call) return false;
      }
      if ((is_repeat || formal->is_graph_input()) && needs_own_node(*result) &&
          !identity_accepts(result->type(), tree_.opset())) {
        return false;
      }
    }
    return true;
  }

  void replace_call(Node& call, size_t callee) {
    for (const OpsetImport& entry : plan_.callees[callee].imports) {
      if (versions_.try_emplace(entry.domain, entry.version).second) {
        tree_.root().set_opset_version(entry.domain, entry.version);
      }
    }
    splice(call, *model_.functions[callee]);
    call.graph()->erase(call);
    ++counts_[callee].inlined;
    ++inlined_;
  }

  // Puts a copy of the body before the call, and moves the call's readers to it.
  void splice(Node& call, const Function& function) {
    const Graph& body = function.body();
    Cloner cloner(OuterValues::kRefuse);
    for (size_t i = 0; i < body.inputs().size(); ++i) cloner.map(*body.inputs()[i], call.input(i));
    cloner.set_reference_resolver([&](const Attr& attr) { return resolve(attr, call, function); });
    std::vector<Node*> originals;
    originals.reserve(body.node_count());
    for (Node* node = body.first_node(); node; node = node->next()) originals.push_back(node);
    std::vector<Ref<Node>> nodes = cloner.clone(originals);
    for (size_t i = 0; options_.on_copy && i < nodes.size(); ++i) {
      options_.on_copy(*originals[i], *nodes[i]);
    }

    // Names are settled while the copies are in no graph, whose annotations would follow a rename.
    HashMap<const Value*, const Value*> results;
    std::vector<Value*> sources;
    for (const Value* result : call.outputs()) {
      const Value& formal = *body.outputs()[result->index()];
      Value* source = is_omitted_output(*result) ? nullptr : cloner.find(formal);
      const bool is_own = source && formal.producer() && results.try_emplace(source, result).second;
      if (source && !is_own && needs_own_node(*result)) {
        versions_.try_emplace("", import_standard_domain(tree_.root(), model_));
        source = nodes.emplace_back(Node::create("Identity", {source}))->output();
        results.try_emplace(source, result);
      }
      sources.push_back(source);
    }
    for (const Ref<Node>& node : nodes) {
      for (Value* value : node->outputs()) {
        if (!options_.keep_value_info) {
          value->set_type(nullptr);
          value->set_shape(nullptr);
        }
        const auto result = results.find(value);
        if (result == results.end() || !result->second->has_name()) rename(*value);
        if (result != results.end()) inherit(*value, *result->second);
      }
      rename_inside(*node, 0);
      add_missing_metadata(*node, call);
    }
    if (!nodes.empty() && !nodes.back()->doc_string()) {
      nodes.back()->set_doc_string(call.doc_string());
    }

    for (const Ref<Node>& node : nodes) call.graph()->insert_before(call, *node);
    for (Value* result : call.outputs()) {
      Value* source = sources[result->index()];
      if (!source) continue;
      if (!results.contains(source)) absorb(*source, *result);
      rewirer_.replace(*result, *source);
    }
  }

  void rename(Value& value) {
    if (is_omitted_output(value)) return;
    // The tensor takes the name too, and the function's own value still holds it.
    if (value.const_value()) value.set_const_value(value.const_value()->clone());
    value.set_name(value_names_.generate(value.name().empty() ? "v" : value.name()));
  }

  // Renames a copied node, and all that its subgraphs define.
  void rename_inside(Node& node, size_t depth) {
    check_nesting(depth, "graphs");
    if (!node.name().empty()) {
      if (!node_names_) node_names_.emplace().reserve_node_names(tree_.root());
      node.set_name(node_names_->generate(node.name()));
    }
    for_each_subgraph(node, [&](Graph& graph) {
      graph.drop_unmatched_value_info();
      // An initializer refuses the name that another has not given up yet.
      const std::vector<Value*> initializers = graph.initializers();
      for (Value* value : initializers) graph.remove_initializer(*value);
      for (Value* value : graph.inputs()) rename(*value);
      for (Value* value : initializers) {
        if (!value->is_graph_input()) rename(*value);
        graph.register_initializer(*value);
      }
      for (Node* inner = graph.first_node(); inner; inner = inner->next()) {
        for (Value* value : inner->outputs()) rename(*value);
        rename_inside(*inner, depth + 1);
      }
    });
  }

  const Model& model_;
  const GraphTree& tree_;
  const Function* host_;
  const InlinePlan& plan_;
  const InlineFunctionsOptions& options_;
  CallCounts& counts_;
  HashMap<std::string, int64_t> versions_;
  FreshNames value_names_;
  std::optional<UniqueNames> node_names_;
  Rewirer rewirer_;
  size_t inlined_ = 0;
};

void remove_inlined_functions(Model& model, const FunctionIndex& index, const CallCounts& counts) {
  std::vector<size_t> untouched;
  for (size_t i = 0; i < counts.size(); ++i) {
    if (counts[i].inlined == 0) untouched.push_back(i);
  }
  const std::vector<bool> stays = CallGraph(model, index).find_used(std::move(untouched));
  for (size_t i = 0; i < stays.size(); ++i) {
    if (!stays[i]) model.functions[i] = nullptr;
  }
  std::erase(model.functions, Ref<Function>());
}

}  // namespace

void InlineFunctionsPass::check_precondition(const Model& model) const {
  const FunctionIndex index(model);
  const std::string recursion = CallGraph(model, index).describe_recursion();
  if (!recursion.empty()) throw ArgumentError(recursion);
}

size_t InlineFunctionsPass::apply(Model& model) {
  call_counts_.clear();
  if (model.functions.empty()) return 0;
  const FunctionIndex index(model);
  const InlinePlan plan = plan_inlining(model, index, options_);
  for (const Ref<Function>& function : model.functions) call_counts_.push_back({function->id()});

  const auto inline_into = [&](const Function* host) {
    const GraphTree tree(model, index, host);
    return Inliner(model, tree, host, plan, options_, call_counts_).run();
  };
  size_t inlined = inline_into(nullptr);
  for (const size_t host : plan.hosts) inlined += inline_into(model.functions[host].get());
  if (inlined > 0) remove_inlined_functions(model, index, call_counts_);
  return inlined;
}

}  // namespace onnxkit
