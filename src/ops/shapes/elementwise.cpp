// Operators that work on each element alone. A bool is followed as 0 or 1.

#include <algorithm>
#include <bit>

#include "ops/shapes/assumptions.h"
#include "ops/shapes/operands.h"
#include "ops/shapes/tracked_values.h"
#include "ops/size_knowledge.h"
#include "support/strings.h"
#include "symbolic/work_limit.h"

namespace onnxkit {
namespace {

using UnaryFormula = Expr (*)(ShapeContext&, const Expr&);
using BinaryFormula = Expr (*)(ShapeContext&, const Expr&, const Expr&);

void broadcast_rule(ShapeContext& context) {
  // Before opset 7 only the second operand could be stretched, and by other rules.
  if (context.opset() < 7) {
    context.copy_shape();
    return;
  }
  std::optional<Dims>& result = context.output().shape;
  for (size_t i = 0; i < context.input_count(); ++i) {
    const Dims* dims = context.shape(i);
    if (!dims) {
      result.reset();
      return;
    }
    if (!result) {
      result = *dims;
    } else if (*result != *dims) {
      result = context.broadcast(*result, *dims);
    }
  }
}

// The sizes of the output, if its elements are worth working out.
std::optional<std::vector<int64_t>> sizes_to_compute(ShapeContext& context) {
  bool has_values = false;
  for (size_t i = 0; i < context.input_count(); ++i)
    has_values |= context.input(i).values.has_value();
  return has_values && context.opset() >= 7 ? trackable_sizes(context.output().shape)
                                            : std::nullopt;
}

std::vector<Expr> whole_elements(const Fact& fact, Span<int64_t> sizes) {
  return broadcast_elements(fact.denominator == 1 ? fact : Fact(), sizes);
}

template <BinaryFormula kFormula, bool kIsArithmetic = true>
void binary_rule(ShapeContext& context) {
  broadcast_rule(context);
  const auto sizes = sizes_to_compute(context);
  if (!sizes) return;
  const WorkLimit limit(WorkLimit::kPerList);
  std::vector<Expr> result = whole_elements(context.input(0), *sizes);
  for (size_t input = 1; input < context.input_count(); ++input) {
    const std::vector<Expr> operand = whole_elements(context.input(input), *sizes);
    for (size_t i = 0; i < result.size(); ++i) {
      const bool is_cheap = result[i].is_number() && operand[i].is_number();
      result[i] =
          is_cheap || !WorkLimit::is_spent() ? kFormula(context, result[i], operand[i]) : Expr();
      if (kIsArithmetic) result[i] = if_representable(context, result[i], context.dtype(0));
    }
  }
  context.output().values = std::move(result);
}

template <UnaryFormula kFormula>
void unary_rule(ShapeContext& context) {
  context.copy_shape();
  const Fact& input = context.input(0);
  if (!input.values || input.denominator != 1) return;
  for (Expr& value : context.output().values.emplace(*input.values)) {
    value = kFormula(context, value);
    if (input.dtype != DataType::kBool) value = if_representable(context, value, input.dtype);
  }
}

// --- Arithmetic. ---

Expr sum_of(ShapeContext& /*context*/, const Expr& a, const Expr& b) { return a + b; }
Expr difference_of(ShapeContext& /*context*/, const Expr& a, const Expr& b) { return a - b; }
Expr product_of(ShapeContext& /*context*/, const Expr& a, const Expr& b) { return a * b; }
Expr least_of(ShapeContext& /*context*/, const Expr& a, const Expr& b) { return minimum(a, b); }
Expr greatest_of(ShapeContext& /*context*/, const Expr& a, const Expr& b) { return maximum(a, b); }
Expr negative_of(ShapeContext& /*context*/, const Expr& a) { return -a; }
Expr magnitude_of(ShapeContext& /*context*/, const Expr& a) { return maximum(a, -a); }
Expr positive_part_of(ShapeContext& /*context*/, const Expr& a) { return maximum(a, 0); }
Expr sign_of(ShapeContext& /*context*/, const Expr& a) { return minimum(maximum(a, -1), 1); }

Expr truncated_quotient(ShapeContext& context, const Expr& a, const Expr& b) {
  if (std::optional<Expr> quotient = exact_div(a, b)) return *quotient;
  const int64_t sign = context.proves_at_least(-1, b) ? -1 : 1;
  const Expr divisor = b * sign;
  if (!context.proves_at_least(divisor, 0)) return {};
  if (context.proves_at_least(a, 0)) return floor_div(a, divisor) * sign;
  return (floor_div(maximum(a, 0), divisor) - floor_div(maximum(-a, 0), divisor)) * sign;
}

Expr remainder_of(ShapeContext& context, const Expr& a, const Expr& b) {
  // For floats a divisor of 0 gives NaN, and no failure.
  if (!is_integer(context.dtype(0)) && !context.sizes().constraints().proves_different(b, 0))
    return {};
  if (context.int_attr("fmod", 0) == 0) return mod(a, b);
  return a - b * truncated_quotient(context, a, b);
}

// Runtimes compute it in doubles, whose digits the cube of an ordinary size can pass.
Expr power_of(ShapeContext& context, const Expr& base, const Expr& exponent) {
  const int64_t largest = base.is_number() ? 8 : 2;
  const int64_t count = exponent.number().value_or(-1);
  if (count < 0 || count > largest) return {};
  Expr result = 1;
  for (int64_t i = 0; i < count; ++i) result = result * base;
  result = if_representable(context, result, DataType::kInt64);
  return context.sizes().assume_within(result, int64_t{1} << 52) ? result : Expr();
}

bool is_exact(const Fact& fact) {
  return fact.values && std::has_single_bit(static_cast<uint64_t>(fact.denominator));
}

// A size times 0.5, or divided by 7.0, is followed as a fraction until it is rounded.
void multiply_rule(ShapeContext& context) {
  const Fact& a = context.input(0);
  const Fact& b = context.input(1);
  if (a.denominator == 1 && b.denominator == 1) {
    binary_rule<product_of>(context);
    return;
  }
  broadcast_rule(context);
  const auto sizes = sizes_to_compute(context);
  if (!sizes || !is_exact(a) || !is_exact(b) || std::min(a.denominator, b.denominator) > 1) return;
  std::vector<Expr> result = broadcast_elements(a, *sizes);
  const std::vector<Expr> factors = broadcast_elements(b, *sizes);
  for (size_t i = 0; i < result.size(); ++i) {
    result[i] = if_representable(context, result[i] * factors[i], a.dtype);
  }
  context.output().values = std::move(result);
  context.output().denominator = a.denominator * b.denominator;
}

void divide_rule(ShapeContext& context) {
  if (is_integer(context.dtype(0))) {
    binary_rule<truncated_quotient>(context);
    return;
  }
  broadcast_rule(context);
  const auto sizes = sizes_to_compute(context);
  const int64_t divisor = context.scalar(1).number().value_or(0);
  if (!sizes || divisor < 1 || if_representable(context, divisor, context.dtype(0)).is_unknown()) {
    return;
  }
  std::vector<Expr> result = whole_elements(context.input(0), *sizes);
  for (Expr& value : result) value = if_representable(context, value, context.dtype(0));
  const auto is_multiple = [&](const Expr& value) { return exact_div(value, divisor).has_value(); };
  if (std::ranges::all_of(result, is_multiple)) {
    for (Expr& value : result) value = floor_div(value, divisor);
  } else {
    context.output().denominator = divisor;
  }
  context.output().values = std::move(result);
}

template <Expr (*kRound)(const Expr&, const Expr&)>
void rounding_rule(ShapeContext& context) {
  context.copy_shape();
  const Fact& input = context.input(0);
  if (!input.values) return;
  for (Expr& value : context.output().values.emplace(*input.values)) {
    value = kRound(value, input.denominator);
  }
}

void clip_rule(ShapeContext& context) {
  context.copy_shape();
  const Fact& input = context.input(0);
  if (!input.values || input.denominator != 1 || context.opset() < 11) return;
  for (Expr& value : context.output().values.emplace(*input.values)) {
    if (context.has_input(1)) value = maximum(value, context.scalar(1));
    if (context.has_input(2)) value = minimum(value, context.scalar(2));
  }
}

// --- Comparisons and logic. ---

Expr is_at_least(ShapeContext& context, const Expr& a, const Expr& b) {
  if (context.proves_at_least(a, b)) return 1;
  return context.proves_at_least(b - 1, a) ? 0 : Expr();
}

Expr is_at_most(ShapeContext& context, const Expr& a, const Expr& b) {
  return is_at_least(context, b, a);
}

Expr is_greater(ShapeContext& context, const Expr& a, const Expr& b) {
  return 1 - is_at_least(context, b, a);
}

Expr is_less(ShapeContext& context, const Expr& a, const Expr& b) {
  return 1 - is_at_least(context, a, b);
}

Expr is_equal(ShapeContext& context, const Expr& a, const Expr& b) {
  if (context.simplify(a) == context.simplify(b)) return 1;
  return context.sizes().constraints().proves_different(a, b) ? 0 : Expr();
}

Expr logical_not(ShapeContext& /*context*/, const Expr& a) { return 1 - a; }

Expr logical_and(ShapeContext& /*context*/, const Expr& a, const Expr& b) {
  return a == 0 || b == 0 ? 0 : a * b;
}

Expr logical_or(ShapeContext& context, const Expr& a, const Expr& b) {
  return 1 - logical_and(context, 1 - a, 1 - b);
}

Expr logical_xor(ShapeContext& /*context*/, const Expr& a, const Expr& b) {
  return a + b - a * b * 2;
}

void where_rule(ShapeContext& context) {
  broadcast_rule(context);
  const auto sizes = sizes_to_compute(context);
  if (!sizes) return;
  std::vector<Expr> result = whole_elements(context.input(0), *sizes);
  const std::vector<Expr> yes = whole_elements(context.input(1), *sizes);
  const std::vector<Expr> no = whole_elements(context.input(2), *sizes);
  for (size_t i = 0; i < result.size(); ++i) {
    if (result[i] == 1 || yes[i] == no[i]) {
      result[i] = yes[i];
    } else {
      result[i] = result[i] == 0 ? no[i] : Expr();
    }
  }
  context.output().values = std::move(result);
}

// --- Types. ---

void cast_to(ShapeContext& context, DataType dtype) {
  const Fact& input = context.input(0);
  Fact& result = context.output();
  result.dtype = dtype;
  context.copy_shape();
  if (dtype == input.dtype) {
    result = input;
    return;
  }
  if (!input.values) return;
  const bool keeps_fraction = is_floating_point(dtype) && input.denominator != 1;
  if (keeps_fraction && (!is_exact(input) || bit_width(dtype) < 32)) return;
  for (Expr& value : result.values.emplace(*input.values)) {
    if (dtype == DataType::kBool) {
      value = 1 - is_equal(context, value, 0);
    } else {
      if (!keeps_fraction) value = truncated_quotient(context, value, input.denominator);
      value = if_representable(context, value, dtype);
    }
  }
  if (keeps_fraction) result.denominator = input.denominator;
}

void cast_rule(ShapeContext& context) {
  // Before opset 6 the type was named by a string.
  const DataType dtype = context.opset() < 6 ? DataType::kUndefined : context.dtype_attr("to");
  if (context.opset() >= 6 && dtype == DataType::kUndefined)
    throw ShapeError("it casts to no type");
  cast_to(context, dtype);
}

void bit_cast_rule(ShapeContext& context) {
  const DataType from = context.dtype(0);
  const DataType to = context.output().dtype = context.dtype_attr("to");
  if (is_known(from) && bit_width(from) != bit_width(to)) {
    throw ShapeError(strformat("{} and {} differ in width", to_string(from), to_string(to)));
  }
  context.copy_shape();
}

// ONNX stretches only the slope, and ONNX Runtime also the input.
void leaky_slope_rule(ShapeContext& context) {
  const Dims* input = context.shape(0);
  const Dims* slope = context.shape(1);
  if (!context.sizes().may_assume() || (input && slope && slope->size() > input->size())) {
    broadcast_rule(context);
    return;
  }
  context.copy_shape();
  for (size_t back = 1; input && slope && back <= slope->size(); ++back) {
    const Expr& size = (*slope)[slope->size() - back];
    const Expr& goal = (*input)[input->size() - back];
    if (size == 1 || size == goal || context.sizes().constraints().proves_different(goal, 1))
      continue;
    context.sizes().record(strformat("{} is 1 or {}", to_string(size), to_string(goal)), true);
  }
}

void gated_unit_rule(ShapeContext& context) {
  const Dims* known = context.shape(0) ? context.shape(0) : context.shape(1);
  if (known)
    context.output().shape = match_shape(context, 1, *known, "the sizes of its two inputs");
}

}  // namespace

void add_elementwise_rules(ShapeRuleTable& table) {
  table.add({"Acos",
             "Acosh",
             "Asin",
             "Asinh",
             "Atan",
             "Atanh",
             "BitwiseNot",
             "Celu",
             "Cos",
             "Cosh",
             "Elu",
             "Erf",
             "Exp",
             "Expm1",
             "Gelu",
             "HardSigmoid",
             "HardSwish",
             "IsInf",
             "IsNaN",
             "LeakyRelu",
             "Log",
             "Log1p",
             "Mish",
             "Reciprocal",
             "Round",
             "Selu",
             "Shrink",
             "Sigmoid",
             "Sin",
             "Sinh",
             "Softplus",
             "Softsign",
             "Sqrt",
             "Swish",
             "Tan",
             "Tanh",
             "ThresholdedRelu"},
            first_input_shape_rule);
  table.add({"BitShift", "BitwiseAnd", "BitwiseOr", "BitwiseXor", "Mean"}, broadcast_rule);
  table.add({"PRelu"}, leaky_slope_rule);
  table.add({"GeGLU", "SwiGLU"}, gated_unit_rule);

  table.add({"Abs"}, unary_rule<magnitude_of>);
  table.add({"Neg"}, unary_rule<negative_of>);
  table.add({"Relu"}, unary_rule<positive_part_of>);
  table.add({"Sign"}, unary_rule<sign_of>);
  table.add({"Floor"}, rounding_rule<floor_div>);
  table.add({"Ceil"}, rounding_rule<ceil_div>);
  table.add({"Clip"}, clip_rule);
  table.add({"Add", "Sum"}, binary_rule<sum_of>);
  table.add({"Sub"}, binary_rule<difference_of>);
  table.add({"Mul"}, multiply_rule);
  table.add({"Div"}, divide_rule);
  table.add({"Mod"}, binary_rule<remainder_of>);
  table.add({"Pow"}, binary_rule<power_of>);
  table.add({"Min"}, binary_rule<least_of>);
  table.add({"Max"}, binary_rule<greatest_of>);

  table.add({"Equal"}, binary_rule<is_equal, false>);
  table.add({"Greater"}, binary_rule<is_greater, false>);
  table.add({"GreaterOrEqual"}, binary_rule<is_at_least, false>);
  table.add({"Less"}, binary_rule<is_less, false>);
  table.add({"LessOrEqual"}, binary_rule<is_at_most, false>);
  table.add({"Not"}, unary_rule<logical_not>);
  table.add({"And"}, binary_rule<logical_and, false>);
  table.add({"Or"}, binary_rule<logical_or, false>);
  table.add({"Xor"}, binary_rule<logical_xor, false>);
  table.add({"Where"}, where_rule);

  table.add({"Cast"}, cast_rule);
  table.add({"CastLike"}, [](ShapeContext& context) { cast_to(context, context.dtype(1)); });
  table.add({"BitCast"}, bit_cast_rule);
  table.add({"Identity"}, [](ShapeContext& context) { context.output() = context.input(0); });
}

}  // namespace onnxkit
