// Values that have been computed already.

#include <algorithm>

#include "passes/rewrite/state.h"
#include "passes/rules/building.h"
#include "passes/rules/folding/rules.h"

namespace onnxkit {

// Identity(x) -> x
bool remove_identity(const Node& node, Rewriter& rewriter) { return bypass(node, rewriter); }

// a = f(x); b = f(x); g(a, b)   ->   a = f(x); g(a, a)
//
// Quantizers give each reader a pair of its own, which lets a runtime fuse the three. Graph outputs
// are left to the pass of the same name, which weighs the copies that they need.
bool merge_equal_nodes(const Node& node, Rewriter& rewriter) {
  const std::string_view type = node.op().type();
  if (node.inputs().empty() || node.has_subgraphs() || type == "QuantizeLinear" ||
      type == "DequantizeLinear" || !rewriter.state().is_deterministic(node)) {
    return false;
  }
  const Node* earlier = rewriter.state().earlier_equal_node(node);
  return earlier && std::ranges::none_of(node.outputs(), &Value::is_graph_output) &&
         rewriter.replace(node, earlier->outputs());
}

// a = Shape(x); ...; b = Concat(batch, seq)   ->   b = a, if x is [batch, seq]
bool share_sizes(const Node& node, Rewriter& rewriter) {
  const Fact& fact = rewriter.fact(node.output());
  if (!fact.values || fact.constant || node.outputs().size() != 1 ||
      is_floating_point(fact.dtype) || std::ranges::any_of(*fact.values, &Expr::is_unknown)) {
    return false;
  }
  const Node* earlier = rewriter.state().earlier_equal_sizes(node);
  const bool is_copy_for_output = node.op().is("Identity") && node.output()->is_graph_output();
  return earlier && !is_copy_for_output && rewriter.replace(node, earlier->output());
}

}  // namespace onnxkit
