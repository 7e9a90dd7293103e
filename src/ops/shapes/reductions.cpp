#include <algorithm>
#include <numeric>

#include "ops/arguments.h"
#include "ops/shape_rules.h"
#include "ops/shapes/tracked_values.h"

namespace onnxkit {
namespace {

void reduce_axes(ShapeContext& context, const std::vector<bool>& is_reduced) {
  const Dims& dims = *context.shape(0);
  const bool keeps = context.int_attr("keepdims") != 0;
  Dims& result = context.output().shape.emplace();
  result.reserve(dims.size());
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    if (keeps || !is_reduced[axis]) result.push_back(is_reduced[axis] ? 1 : dims[axis]);
  }
}

void reduce_rule(ShapeContext& context) {
  const bool keeps = context.int_attr("keepdims") != 0;
  if (const auto is_reduced = reduced_axes(context)) {
    reduce_axes(context, *is_reduced);
  } else if (const Dims* dims = context.shape(0)) {
    context.explain("its axes cannot be known before it runs");
    if (!keeps) return;
    for (Expr& size : context.output().shape.emplace(*dims)) size = size == 1 ? size : Expr();
  } else if (const auto axes = axes_of(context); axes && axes->empty() && !keeps) {
    if (context.int_attr("noop_with_empty_axes", 0) == 0) context.output().shape.emplace();
  }
}

Expr add_pair(const Expr& a, const Expr& b) { return a + b; }
Expr multiply_pair(const Expr& a, const Expr& b) { return a * b; }

// Only a reduction to one element is followed.
template <Expr (*kCombine)(const Expr&, const Expr&)>
void reduce_values_rule(ShapeContext& context) {
  reduce_rule(context);
  const Fact& input = context.input(0);
  Fact& result = context.output();
  if (!input.values || input.values->empty() || !is_integer(input.dtype) || !result.shape ||
      product(*result.shape) != 1) {
    return;
  }
  const Expr total = std::accumulate(input.values->begin() + 1, input.values->end(),
                                     input.values->front(), kCombine);
  result.values = Dims{if_representable(context, total, input.dtype)};
}

void arg_extremum_rule(ShapeContext& context) {
  const Dims* dims = context.shape(0);
  if (!dims) return;
  std::vector<bool> is_reduced(dims->size());
  is_reduced[normalize_axis(context.int_attr("axis"), dims->size())] = true;
  reduce_axes(context, is_reduced);
}

void cumulative_rule(ShapeContext& context) {
  context.copy_shape();
  const Dims* dims = context.shape(0);
  const Expr axis = context.has_input(1) ? context.scalar(1) : context.int_attr("axis", 0);
  if (dims && axis.is_number()) normalize_axis(*axis.number(), dims->size());
}

}  // namespace

void add_reduction_rules(ShapeRuleTable& table) {
  table.add(
      {"ReduceL1", "ReduceL2", "ReduceLogSum", "ReduceLogSumExp", "ReduceMean", "ReduceSumSquare"},
      reduce_rule);
  table.add({"ReduceSum"}, reduce_values_rule<add_pair>);
  table.add({"ReduceProd"}, reduce_values_rule<multiply_pair>);
  table.add({"ReduceMin"}, reduce_values_rule<minimum>);
  table.add({"ReduceMax"}, reduce_values_rule<maximum>);
  table.add({"ArgMax", "ArgMin"}, arg_extremum_rule);
  table.add({"CumSum", "CumProd", "LogCumSumExp"}, cumulative_rule);
}

}  // namespace onnxkit
