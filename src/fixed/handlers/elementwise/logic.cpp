// Comparisons, Where, and the operators on bools and bits.

#include <cmath>
#include <vector>

#include "fixed/handlers/elementwise/groups.h"
#include "fixed/handlers/elementwise/integers.h"
#include "onnxkit/tensor/elements.h"

namespace onnxkit::fixed {
namespace {

// Reals at one scale compare as their integers do, so the operator stays.
void lower_predicate(Layer& layer) {
  const std::vector<Term> inputs = layer.inputs();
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
  // The conversion saturates, which gives the largest unsigned number.
  const double all_ones = is_signed(x.dtype()) ? -1 : HUGE_VAL;
  const Range exact = Range::of(all_ones < 0 ? -1 : Range::of_type(x.dtype()).upper) - x.range();
  const Term minuend = layer.constant(from_doubles(x.dtype(), {}, {all_ones}));
  layer.set_output(emit_in_type(layer, "Sub", {minuend, x}, exact));
}

// As a product, so that the exact engine sees whether it overflows.
Term shifted_left(Builder& builder, const Term& x, const Term& distance) {
  const int width = bit_width(x.dtype());
  std::vector<double> powers(width + 1);  // The last stays 0, for all that is shifted out.
  for (int i = 0; i < width; ++i) powers[i] = std::ldexp(1.0, i);
  const Term table = builder.constant(from_doubles(x.dtype(), {width + 1}, powers));
  const Term position = builder.where(builder.less(distance, width),
                                      cast_integer(builder, distance, DataType::kInt64), width);
  const Range whole_type = Range::of_type(x.dtype());
  return builder.mul(x, emit_in_type(builder, "Gather", {table, position}, whole_type));
}

void lower_bit_shift(Layer& layer) {
  const Term x = layer.input(0);
  const Term distance = layer.input(1);
  if (is_signed(x.dtype())) throw Unsupported("it shifts signed integers");
  if (layer.call().string_attr("direction") == "LEFT") {
    layer.set_output(shifted_left(layer, x, distance));
  } else {
    layer.set_output(emit_in_type(layer, "BitShift", {x, distance}, hull(x.range(), Range::of(0)),
                                  {Attr::of_string("direction", "RIGHT")}));
  }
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
