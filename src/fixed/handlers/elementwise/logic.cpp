// Comparisons, Where, and the operators on bools and bits.

#include <algorithm>

#include "fixed/handlers/elementwise/groups.h"
#include "fixed/handlers/elementwise/integers.h"

namespace onnxkit::fixed {
namespace {

// Reals at one scale compare as their integers do, so the operator stays.
void lower_predicate(Layer& layer) {
  std::vector<Term> inputs;
  for (size_t i = 0; i < layer.call().input_count(); ++i) inputs.push_back(numeric_input(layer, i));
  layer.set_output(layer.emit(layer.call().node().op(), inputs, {}, kTruthRange, DataType::kBool));
}

// No integer is infinite or NaN.
void lower_never(Layer& layer) {
  const Term x = layer.input(0);
  layer.set_output(layer.emit("Less", {x, x}, {}, Range::of(0), DataType::kBool));
}

void lower_is_inf(Layer& layer) {
  if (layer.is_masked(0)) throw Unsupported("it reads a mask, whose infinities have become finite");
  lower_never(layer);
}

void lower_where(Layer& layer) {
  const Term condition = layer.input(0);
  const Term if_true = wide_input(layer, 1);
  const Term if_false = wide_input(layer, 2);
  set_from_wide(layer, layer.where(condition, if_true, if_false));
}

// All that can be written with the bits that these two need.
Range bit_pattern_range(const Range& a, const Range& b, DataType dtype) {
  const Range both = clamp(hull(a, b), Range::of_type(dtype));
  const Wide limit = Wide{1} << (both.bits() - 1);
  return {both.lower < 0 ? -limit : 0, limit - 1};
}

void lower_bitwise(Layer& layer) {
  const OpId op = layer.call().node().op();
  const std::vector<Term> inputs = layer.inputs();
  Range range = bit_pattern_range(inputs[0].range(), inputs[1].range(), inputs[0].dtype());
  for (const Term& mask : inputs) {
    if (op.is("BitwiseAnd") && mask.range().lower >= 0) {
      range = clamp(range, {0, mask.range().upper});
    }
  }
  layer.set_output(emit_in_type(layer, op, inputs, range));
}

void lower_bitwise_not(Layer& layer) {
  const Term x = layer.input(0);
  const Wide all_ones = is_signed(x.dtype()) ? -1 : Range::of_type(x.dtype()).upper;
  layer.set_output(emit_in_type(layer, "BitwiseNot", {x}, Range::of(all_ones) - x.range()));
}

void lower_bit_shift(Layer& layer) {
  const std::vector<Term> inputs = layer.inputs();
  const Term& x = inputs[0];
  if (is_signed(x.dtype())) throw Unsupported("it shifts signed integers");
  const std::string direction(layer.call().string_attr("direction"));
  const Range range =
      direction == "RIGHT" ? hull(x.range(), Range::of(0)) : Range::of_type(x.dtype());
  layer.set_output(
      emit_in_type(layer, "BitShift", inputs, range, {Attr::of_string("direction", direction)}));
}

}  // namespace

void add_logic_handlers(std::vector<Handler>& handlers) {
  for (const OpId op :
       {"Equal", "Greater", "GreaterOrEqual", "Less", "LessOrEqual", "And", "Or", "Xor", "Not"}) {
    handlers.push_back({op, ScalePlan::kCommon, lower_predicate, kAlsoIntegers});
  }
  for (const OpId op : {"BitwiseAnd", "BitwiseOr", "BitwiseXor"}) {
    handlers.push_back({op, ScalePlan::kUnit, lower_bitwise, kAlsoIntegers});
  }
  handlers.push_back({"BitwiseNot", ScalePlan::kUnit, lower_bitwise_not, kAlsoIntegers});
  handlers.push_back({"BitShift", ScalePlan::kUnit, lower_bit_shift, kAlsoIntegers});
  handlers.push_back({"IsNaN", ScalePlan::kCommon, lower_never});
  handlers.push_back({"IsInf", ScalePlan::kCommon, lower_is_inf});
  handlers.push_back({"Where", ScalePlan::kCommon, lower_where, kAlsoIntegers});
}

}  // namespace onnxkit::fixed
