// b = g(a); a = f(x)   ->   a = f(x); b = g(a)
//
// The edges alone say what a graph computes, but ONNX wants each value defined before it is read.

#include "onnxkit/ir/sort.h"
#include "onnxkit/ir/traversal.h"
#include "onnxkit/passes/common.h"
#include "passes/names.h"

namespace onnxkit {

size_t SortTopologicallyPass::apply(Model& model) {
  const FunctionIndex index(model);
  HashMap<const Graph*, const Function*> owners{{&model.graph(), nullptr}};
  for (const Ref<Function>& function : model.functions) owners[&function->body()] = function.get();

  size_t sorted = 0;
  for_each_root_graph(model, [&](Graph& root) {
    if (!sort_topologically(root)) return;
    ++sorted;
    if (const auto owner = owners.find(&root); owner != owners.end()) {
      separate_names(GraphTree(model, index, owner->second));
    }
  });
  return sorted;
}

}  // namespace onnxkit
