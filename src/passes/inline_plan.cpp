#include "passes/inline_plan.h"

#include "onnxkit/ir/traversal.h"
#include "passes/graph_tree.h"
#include "passes/inline_growth.h"

namespace onnxkit {
namespace {

// Whether the graph and its subgraphs stand alone: all that they read is defined in them, and
// nothing cites their values by name, so that a copy can rename them all.
bool is_self_contained(Graph& root) {
  bool result = true;
  HashSet<const Graph*> graphs;
  for_each_graph(root, [&](const Graph& graph) {
    graphs.insert(&graph);
    result &= graph.quantization_annotations().empty();
    for (const Value* value : graph.outputs()) result &= defining_graph(*value) == &graph;
    for (const Node* node = graph.first_node(); node; node = node->next()) {
      result &= node->device_configurations().empty() && !is_gradient(*node);
      for (const Value* value : node->inputs()) {
        result &= !value || graphs.contains(defining_graph(*value));
      }
    }
  });
  return result;
}

// Fills in the imports. False if the body cannot be copied into another graph.
bool inspect(const Function& function, InlinePlan::Callee& callee) {
  std::vector<Graph*> roots{&function.body()};
  for (const Ref<Attr>& attr : function.attrs()) {
    roots.insert(roots.end(), attr->graphs().begin(), attr->graphs().end());
  }
  HashSet<std::string_view> domains;
  for (Graph* root : roots) {
    if (!is_self_contained(*root)) return false;
    for_each_node(*root,
                  [&](const Node& node) { domains.insert(canonical_domain(node.op().domain())); });
  }
  for (const std::string_view domain : domains) {
    // Without an import of its own, a body can only have meant its caller's.
    if (const auto version = function.body().opset_version(domain)) {
      callee.imports.push_back({std::string(domain), *version, {}});
    }
  }
  return function.body().initializer_count() == 0;
}

using Versions = HashMap<std::string, int64_t>;

// Adds the imports, unless one is there in another version.
bool merge_imports(const std::vector<OpsetImport>& imports, Versions& versions) {
  for (const OpsetImport& entry : imports) {
    const auto found = versions.find(entry.domain);
    if (found != versions.end() && found->second != entry.version) return false;
  }
  for (const OpsetImport& entry : imports) versions.try_emplace(entry.domain, entry.version);
  return true;
}

}  // namespace

InlinePlan plan_inlining(const Model& model, const FunctionIndex& index,
                         const InlineFunctionsOptions& options) {
  InlinePlan plan;
  plan.callees.resize(model.functions.size());
  Versions versions;
  for (const OpsetImport& entry : model.graph().opset_imports()) {
    versions[std::string(canonical_domain(entry.domain))] = entry.version;
  }
  for (size_t i = 0; i < model.functions.size(); ++i) {
    Function& function = *model.functions[i];
    InlinePlan::Callee& callee = plan.callees[i];
    callee.is_inlinable =
        (options.include_runtime_domains || !is_runtime_domain(function.id().domain())) &&
        !index.is_defined_twice(function.id()) &&
        (!options.criteria || options.criteria(function)) && inspect(function, callee) &&
        merge_imports(callee.imports, versions);
  }

  const CallGraph calls(model, index);
  std::vector<bool> is_called = calls.find_used();
  for (size_t i = 0; i < model.functions.size(); ++i) {
    for (const size_t callee : calls.callees(i)) is_called[callee] = true;
  }
  for (size_t i = 0; i < model.functions.size(); ++i) {
    if (!plan.callees[i].is_inlinable || !is_called[i]) plan.hosts.push_back(i);
  }
  limit_inlining(model, index, calls, plan);
  return plan;
}

}  // namespace onnxkit
