// main { F(x) }  F { G(x) }  G {}  H { G(x) }   ->   main { F(x) }  F { G(x) }  G {}
//
// Only the main graph and the training graphs can be run, so a function that they cannot reach
// never is.

#include "analysis/call_graph.h"
#include "onnxkit/passes/common.h"

namespace onnxkit {

size_t RemoveUnusedFunctionsPass::apply(Model& model) {
  if (model.functions.empty()) return 0;
  const FunctionIndex index(model);
  const CallGraph calls(model, index);

  // Nothing says which of two definitions is meant, so both stay for check_structure() to report.
  std::vector<size_t> ambiguous;
  for (size_t i = 0; i < model.functions.size(); ++i) {
    if (index.is_defined_twice(model.functions[i]->id())) ambiguous.push_back(i);
  }
  const std::vector<bool> is_used = calls.find_used(std::move(ambiguous));
  for (size_t i = 0; i < model.functions.size(); ++i) {
    if (!is_used[i]) model.functions[i] = nullptr;
  }
  return std::erase(model.functions, Ref<Function>());
}

}  // namespace onnxkit
