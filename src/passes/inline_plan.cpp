#include "passes/inline_plan.h"

#include <algorithm>

#include "onnxkit/ir/traversal.h"
#include "onnxkit/support/limits.h"
#include "passes/graph_tree.h"
#include "support/nesting.h"
#include "support/strings.h"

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

// How many plain nodes a copy of it costs as much as, without its subgraphs.
uint64_t weight_of(const Node& node) {
  constexpr uint64_t kBytesPerNode = 256;
  constexpr uint64_t kBytesPerItem = 16;
  // A model that stores a larger tensor is no small file, and copies share its bytes.
  constexpr uint64_t kMostCountedBytes = 1 << 16;
  uint64_t items = node.inputs().size() + node.outputs().size();
  uint64_t bytes = node.name().size();
  for (const Value* output : node.outputs()) bytes += output->name().size();
  for (const Attr* attr : node.attrs()) {
    if (!attr->has_value()) continue;
    if (attr->type() == AttrType::kString) bytes += attr->as_string().size();
    if (attr->type() == AttrType::kInts) items += attr->as_ints().size();
    if (attr->type() == AttrType::kFloats) items += attr->as_floats().size();
    if (attr->type() == AttrType::kStrings) {
      for (const std::string& text : attr->as_strings()) bytes += kBytesPerItem + text.size();
    }
    for (const Ref<Tensor>& tensor : attr->tensors()) {
      if (!tensor->sparse()) bytes += std::min(tensor->byte_size(), kMostCountedBytes);
    }
  }
  return 1 + (bytes + items * kBytesPerItem) / kBytesPerNode;
}

uint64_t allowed_growth(const Model& model) {
  uint64_t stored = 0;
  for_each_node(model, [&](const Node& node) { stored += weight_of(node); });
  return std::min(limits::kMaxSpareInlinedNodes + stored * limits::kMaxInlinedPerNode,
                  limits::kMaxInlinedNodes);
}

// An upper bound on the nodes that a piece of a function becomes: `nodes`, and `graph_copies` times
// the size of the graphs that the function is passed. Both stop just above the limit.
struct Size {
  uint64_t nodes = 0;
  uint64_t graph_copies = 0;

  void add(Size other, uint64_t times = 1) {
    nodes = std::min(nodes + other.nodes * times, limits::kMaxInlinedNodes + 1);
    graph_copies =
        std::min(graph_copies + other.graph_copies * times, limits::kMaxInlinedNodes + 1);
  }
};

class GrowthEstimate {
 public:
  GrowthEstimate(const Model& model, const FunctionIndex& index, const CallGraph& calls,
                 const InlinePlan& plan)
      : index_(index), plan_(plan), sizes_(plan.callees.size()) {
    for (const size_t i : calls.callees_first()) {
      if (!plan.callees[i].is_inlinable) continue;
      const Function& function = *model.functions[i];
      Size defaults;
      for (const Ref<Attr>& attr : function.attrs()) {
        for (const Graph* graph : attr->graphs()) defaults.add(size_of(*graph, true, 0));
      }
      sizes_[i] = size_of(function.body(), true, 0);
      sizes_[i].add({defaults.nodes, 0}, sizes_[i].graph_copies);
    }
  }

  // Nodes that are there already count only if `is_copied`.
  Size size_of(const Graph& graph, bool is_copied, size_t depth) const {
    check_nesting(depth, "graphs");
    Size size;
    for (const Node* node = graph.first_node(); node; node = node->next()) {
      const auto callee = index_.find(node->op());
      const bool is_call = callee && plan_.callees[*callee].is_inlinable;
      Size graphs;
      for (const Attr* attr : node->attrs()) {
        if (attr->is_reference() && may_be_graph(attr->type())) graphs.add({0, 1});
        for (const Graph* inner : attr->graphs()) {
          graphs.add(size_of(*inner, is_copied || is_call, depth + 1));
        }
      }
      size.add({is_copied ? weight_of(*node) : 0, 0});
      if (is_call) size.add({sizes_[*callee].nodes, 0});
      size.add(graphs, is_call ? std::max<uint64_t>(sizes_[*callee].graph_copies, 1) : 1);
    }
    return size;
  }

 private:
  static bool may_be_graph(AttrType type) {
    return type == AttrType::kGraph || type == AttrType::kGraphs || type == AttrType::kUndefined;
  }

  const FunctionIndex& index_;
  const InlinePlan& plan_;
  std::vector<Size> sizes_;
};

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
  const GrowthEstimate estimate(model, index, calls, plan);
  Size growth = estimate.size_of(model.graph(), false, 0);
  for (size_t i = 0; i < model.functions.size(); ++i) {
    if (plan.callees[i].is_inlinable && is_called[i]) continue;
    plan.hosts.push_back(i);
    growth.add(estimate.size_of(model.functions[i]->body(), false, 0));
  }
  if (const uint64_t allowed = allowed_growth(model); growth.nodes > allowed) {
    throw LimitError(strformat(
        "it would add more than {} nodes; skip this pass to keep the functions", allowed));
  }
  return plan;
}

}  // namespace onnxkit
