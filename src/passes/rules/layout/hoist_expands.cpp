// Computing on a tensor before it is made larger.

#include <algorithm>

#include "passes/rules/building.h"
#include "passes/rules/layout/operators.h"
#include "passes/rules/layout/rules.h"
#include "passes/rules/layout/views.h"

namespace onnxkit {
namespace {

constexpr size_t kMostDelayedInputs = 3;

// The same node on `inputs`, as a constant. Null unless they are constants that fold.
Value* folded_like(const Node& node, Span<Value*> inputs, Rewriter& rewriter) {
  const auto is_computed = [&](const Value* each) { return each && !rewriter.constant(each); };
  if (std::ranges::any_of(inputs, is_computed)) return nullptr;
  const std::span<Attr* const> own = rewriter.call(node).attrs();
  return rewriter.fold(node.op(), inputs, std::vector<Ref<Attr>>(own.begin(), own.end()));
}

bool is_lone_element(const Value* value, const Rewriter& rewriter) {
  const Dims* dims = rewriter.shape(value);
  return dims && product(*dims) == 1;
}

}  // namespace

// f(Expand(x, s), y) -> Expand(f(x, y), s), for an elementwise f
//
// Broadcasting is associative. The Expand may then vanish into what reads it.
bool delay_expand(const Node& node, Rewriter& rewriter) {
  // An Expand to nothing may have hidden a division by zero.
  const DataType dtype = rewriter.dtype(node.output());
  if (!is_expandable(dtype) || node.inputs().size() > kMostDelayedInputs ||
      node.op().is("CastLike") ||
      (is_integer(dtype) && (node.op().is("Div") || node.op().is("Mod")))) {
    return false;
  }
  const size_t count = is_among(node, unary_operators()) ? 1 : node.inputs().size();
  for (size_t i = 0; i < count; ++i) {
    const Node* expand = rewriter.producer(node.input(i), "Expand");
    if (!expand || is_view(*expand, rewriter)) continue;
    Value* x = expand->input(0);
    if (is_dequantized(x) || rewriter.dtype(x) == DataType::kString) continue;
    std::vector<Value*> inputs = inputs_of(node);
    inputs[i] = x;
    const auto is_lone = [&](const Value* each) {
      return !each || is_lone_element(each, rewriter);
    };
    const auto adds_nothing = [&](const Value* each) {
      return each == x || is_lone(each) || broadcasts_into(each, x, rewriter);
    };
    // An And with true, as masks have it, goes altogether.
    const bool is_neutral = node.op().is("And") && is_lone(x) && uniform_value(x, rewriter) == 1;
    if (!is_neutral && !std::ranges::all_of(inputs, adds_nothing)) continue;
    // What folds to one element adds no node, whatever else reads the Expand.
    Value* small = is_lone(x) ? folded_like(node, inputs, rewriter) : nullptr;
    if (!small && !rewriter.has_one_use(expand->output())) continue;
    if (!small) small = rewriter.add_like(node, inputs).output();
    return rewriter.replace(node, rewriter.add_like(*expand, {small, expand->input(1)}).output());
  }
  return false;
}

}  // namespace onnxkit
