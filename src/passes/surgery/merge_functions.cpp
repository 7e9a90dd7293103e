#include <algorithm>

#include "analysis/call_graph.h"
#include "onnxkit/format/binary.h"
#include "onnxkit/ir/traversal.h"
#include "onnxkit/support/error.h"
#include "onnxkit/tensor/compare.h"
#include "passes/surgery/merge_steps.h"
#include "support/strings.h"

namespace onnxkit::surgery {
namespace {

HashSet<OpId> operators_of(const Model& model) {
  HashSet<OpId> ops;
  for_each_node(model, [&](const Node& node) { ops.insert(node.op()); });
  for (const Ref<Function>& function : model.functions) ops.insert(function->id());
  return ops;
}

std::vector<const Tensor*> tensors_of(const Function& function) {
  std::vector<const Tensor*> tensors;
  const auto add = [&](const Tensor& tensor) { tensors.push_back(&tensor); };
  for_each_tensor(function.body(), add);
  for (const Ref<Attr>& attr : function.attrs()) {
    for (const Ref<Tensor>& tensor : attr->tensors()) add(*tensor);
    for (const Graph* graph : attr->graphs()) for_each_tensor(*graph, add);
  }
  return tensors;
}

// The encoding has only the place of an external tensor, and two folders can have the same place.
bool same_function(const Function& a, const Function& b) {
  const auto same = [](const Tensor* x, const Tensor* y) { return same_content(*x, *y); };
  return std::ranges::equal(tensors_of(a), tensors_of(b), same) && encode(a) == encode(b);
}

class FunctionRenames {
 public:
  explicit FunctionRenames(HashSet<OpId>& taken) : taken_(taken) {}

  void rename(Function& function) {
    const OpId old = function.id();
    for (size_t suffix = 1; !taken_.insert(function.id()).second; ++suffix) {
      function.set_id({old.domain(), strformat("{}_{}", old.type(), suffix), old.overload()});
    }
    new_ids_.emplace(old, function.id());
  }

  void update_calls(const Graph& graph) const {
    if (new_ids_.empty()) return;
    for_each_node(graph, [&](Node& node) {
      const auto found = new_ids_.find(node.op());
      if (found != new_ids_.end()) node.set_op(found->second);
    });
  }

  void update_calls(const Function& function) const {
    update_calls(function.body());
    for (const Ref<Attr>& attr : function.attrs()) {
      for (const Graph* graph : attr->graphs()) update_calls(*graph);
    }
  }

 private:
  HashSet<OpId>& taken_;
  HashMap<OpId, OpId> new_ids_;
};

}  // namespace

void merge_functions(Model& first, Model& second) {
  if (first.functions.empty() && second.functions.empty()) return;
  const FunctionIndex in_second(second);
  const CallGraph calls(second, in_second);
  if (const std::string cause = calls.describe_recursion(); !cause.empty()) {
    throw ArgumentError("in the second model, " + cause);
  }
  const HashSet<OpId> of_first = operators_of(first);
  const HashSet<OpId> of_second = operators_of(second);
  HashSet<OpId> taken = of_first;
  taken.insert(of_second.begin(), of_second.end());

  // A function must not capture an operator that the other model expects from its runtime.
  FunctionRenames first_renames(taken);
  for (const Ref<Function>& function : first.functions) {
    const OpId id = function->id();
    if (of_second.contains(id) && !in_second.find(id)) first_renames.rename(*function);
  }
  for_each_root_graph(first, [&](const Graph& root) { first_renames.update_calls(root); });

  // Callees come first, since two functions that read alike differ if what they call does.
  const FunctionIndex in_first(first);
  FunctionRenames second_renames(taken);
  for (const size_t position : calls.callees_first()) {
    const Ref<Function>& function = second.functions[position];
    second_renames.update_calls(*function);
    const std::optional<size_t> rival = in_first.find(function->id());
    if (rival && same_function(*first.functions[*rival], *function)) continue;
    if (of_first.contains(function->id())) second_renames.rename(*function);
    first.functions.push_back(function);
  }
  second_renames.update_calls(second.graph());
  second.functions.clear();
}

}  // namespace onnxkit::surgery
