// y = Identity(x); f(y)   ->   f(x)
// x = g(...); output y = Identity(x)   ->   output y = g(...)
//
// Values never change, so a copy is as good as the original. Only names are at stake: when `y` is a
// graph output, `x` takes its name, which it can only if a node of the same graph produces it and
// it is no output itself.

#include "onnxkit/passes/common.h"
#include "passes/graph_tree.h"
#include "passes/rewiring.h"

namespace onnxkit {
namespace {

bool is_removable(const Node& node, const GraphTree& tree) {
  if (node.inputs().size() != 1 || node.outputs().size() != 1 || !node.attrs().empty())
    return false;
  if (!node.device_configurations().empty() || !node.unknown_fields().empty()) return false;
  const Value* x = node.input(0);
  const Value& y = *node.output();
  if (!x || x == &y || tree.is_cited(*x) || tree.is_cited(y)) return false;
  return !y.is_graph_output() || (x->producer() && x->producer()->graph() == node.graph() &&
                                  y.graph() == node.graph() && !x->is_graph_output());
}

void take_over_output(Value& x, const Value& y, bool refine) {
  if (!refine) {
    inherit(x, y);
    return;
  }
  const Ref<Value> own = Value::create("", x.type(), x.shape());
  inherit(x, y);
  refine_declaration(x, *own);
}

}  // namespace

size_t EliminateIdentitiesPass::apply(Model& model) {
  const OpId identity("Identity");
  return edit_trees(model, Trees::kAll, [&](const GraphTree& tree) {
    Rewirer rewirer;
    size_t removed = 0;
    for (Graph* graph : tree.graphs()) {
      for (Node* next = graph->first_node(); next;) {
        Node& node = *std::exchange(next, next->next());
        if (!tree.is_op(node, identity) || !is_removable(node, tree)) continue;
        Value& x = *node.input(0);
        Value& y = *node.output();
        if (y.is_graph_output()) {
          take_over_output(x, y, options_.refine_outputs);
        } else {
          absorb(x, y);
        }
        rewirer.replace(y, x);
        graph->erase(node);
        ++removed;
      }
    }
    return removed;
  });
}

}  // namespace onnxkit
