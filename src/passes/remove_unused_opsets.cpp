// <"": 18, "a": 1, "b": 1> { a.F(x) }   ->   <"": 18, "a": 1> { a.F(x) }
//
// An import means nothing without a node of its domain. The model keeps those that its functions
// need as well, because ONNX Runtime inlines them and then looks only at the model's imports.

#include "ir/scopes.h"
#include "onnxkit/passes/common.h"
#include "support/hash_map.h"
#include "support/nesting.h"

namespace onnxkit {
namespace {

struct Needs {
  HashSet<std::string_view> domains;
  // The nodes of a graph that a caller passes in can be of any domain.
  bool takes_graphs = false;

  void add(const Graph* graph, size_t depth = 0) {
    check_nesting(depth, "graphs");
    for (const Node* node = graph ? graph->first_node() : nullptr; node; node = node->next()) {
      if (!node->op().in_standard_domain()) domains.insert(node->op().domain());
      for (const Attr* attr : node->attrs()) {
        if (attr->type() != AttrType::kGraph && attr->type() != AttrType::kGraphs) continue;
        takes_graphs |= attr->is_reference();
        for (const Graph* inner : attr->graphs()) add(inner, depth + 1);
      }
    }
  }

  size_t remove_others(Graph& root) const {
    return std::erase_if(root.opset_imports(), [&](const OpsetImport& entry) {
      return !canonical_domain(entry.domain).empty() && !domains.contains(entry.domain);
    });
  }
};

}  // namespace

size_t RemoveUnusedOpsetsPass::apply(Model& model) {
  size_t removed = 0;
  Needs of_model;
  for (const Ref<Function>& function : model.functions) {
    Needs needs;
    needs.add(&function->body());
    for (const Ref<Attr>& attr : function->attrs()) {
      for (const Graph* graph : attr->graphs()) needs.add(graph);
    }
    if (options_.process_functions && !needs.takes_graphs) {
      removed += needs.remove_others(function->body());
    }
    of_model.domains.insert(needs.domains.begin(), needs.domains.end());
    of_model.domains.insert(function->id().domain());
  }
  of_model.add(&model.graph());
  for (const TrainingInfo& step : model.training_info) {
    of_model.add(step.initialization.get());
    of_model.add(step.algorithm.get());
  }
  // A model has to import something.
  if (of_model.domains.empty() && !model.graph().opset_version()) return removed;
  return removed + of_model.remove_others(model.graph());
}

}  // namespace onnxkit
