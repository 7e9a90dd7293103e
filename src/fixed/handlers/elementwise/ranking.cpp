// ArgMax, ArgMin and TopK. ONNX Runtime computes them exactly on int64.

#include "fixed/handlers/elementwise/groups.h"
#include "fixed/handlers/elementwise/integers.h"

namespace onnxkit::fixed {
namespace {

Range position_range(const Layer& layer, int64_t axis) {
  const Dims* shape = layer.call().shape(0);
  const Expr size = shape ? (*shape)[normalize_axis(axis, shape->size())] : Expr();
  return clamp(Range{0, layer.size_range(size).upper} - Range::of(1), {0, Range::kNoBound});
}

void lower_arg_extreme(Layer& layer) {
  const OpCall& call = layer.call();
  const int64_t axis = call.int_attr("axis", 0);
  const std::vector attrs{Attr::of_int("axis", axis),
                          Attr::of_int("keepdims", call.int_attr("keepdims", 1)),
                          Attr::of_int("select_last_index", call.int_attr("select_last_index", 0))};
  const Term x = wide_input(layer, 0);
  layer.set_output(
      layer.as_index(layer.emit(call.node().op(), {x}, attrs, position_range(layer, axis))));
}

// It always sorts, because runtimes differ in the order that they give otherwise.
void lower_top_k(Layer& layer) {
  const OpCall& call = layer.call();
  const int64_t axis = call.int_attr("axis", -1);
  const Term x = wide_input(layer, 0);
  const Term k = call.has_input(1) ? layer.input(1) : layer.list({call.int_attr("k")});
  const std::vector<Term> results = layer.emit_many(
      "TopK", {x, k},
      {Attr::of_int("axis", axis), Attr::of_int("largest", call.int_attr("largest", 1))}, 2,
      Range());
  const Term values = layer.assume(results[0], x.range());
  const Term positions = layer.assume(layer.as_index(results[1]), position_range(layer, axis));
  if (call.has_output(0)) set_from_wide(layer, values);
  if (call.has_output(1)) layer.set_output(positions, 1);
}

}  // namespace

void add_ranking_handlers(std::vector<Handler>& handlers) {
  handlers.push_back({"ArgMax", ScalePlan::kCommon, lower_arg_extreme, kAlsoIntegers});
  handlers.push_back({"ArgMin", ScalePlan::kCommon, lower_arg_extreme, kAlsoIntegers});
  handlers.push_back({"TopK", ScalePlan::kCommon, lower_top_k, kAlsoIntegers});
}

}  // namespace onnxkit::fixed
