#include "fixed/lowering/boundary.h"

#include <algorithm>
#include <cmath>

#include "fixed/scaling.h"
#include "onnxkit/tensor/elements.h"
#include "support/strings.h"

namespace onnxkit::fixed {
namespace {

void require_numbers(const Value& port, const Fact& fact, std::string_view side) {
  const DataType dtype = fact.dtype;
  if (!fact.container &&
      (is_floating_point(dtype) || is_integer(dtype) || dtype == DataType::kBool)) {
    return;
  }
  throw QuantizeError(strformat("{} {} is {}, and only tensors of real numbers can be quantized",
                                side, quote(port.name()), escape(onnxkit::to_string(fact))));
}

// An end of a stated range may be met by the nearest number of the input's type.
Range range_of_end(double end, DataType dtype, int64_t scale) {
  if (std::isinf(end)) return {};
  const double nearest =
      is_floating_point(dtype) ? element_to_double(dtype, double_to_element(dtype, end)) : end;
  std::optional<Range> range;
  for (const double real : {end, std::isfinite(nearest) ? nearest : end}) {
    for (const RoundingMode rounding : {RoundingMode::kNearest, RoundingMode::kTruncate}) {
      const std::optional<Wide> whole = scale_number(real, scale, rounding);
      if (!whole) return {};
      range = hull(range.value_or(Range::of(*whole)), Range::of(*whole));
    }
  }
  return *range;
}

// The real number that takes the place of infinity in that input, if it may be a mask.
std::optional<int64_t> input_mask_limit(const Value& input, DataType dtype,
                                        const Translation& translation) {
  if (!is_floating_point(dtype) || !translation.masks.may_be_infinite(input)) return std::nullopt;
  return translation.mask_limit;
}

Range assumed_range(const Value& input, DataType dtype, Translation& translation) {
  const auto found = translation.options.input_ranges.find(std::string(input.name()));
  if (found == translation.options.input_ranges.end()) return Range::of_type(dtype);
  // What reaches the threshold becomes the limit. The numbers between them are no mask's.
  const std::optional<int64_t> limit = input_mask_limit(input, dtype, translation);
  const auto [lower, upper] = std::minmax(
      {with_mask_limit(found->second.lower, limit), with_mask_limit(found->second.upper, limit)});
  translation.result.input_ranges[found->first] = {lower, upper};
  const int64_t scale = is_floating_point(dtype) ? translation.options.scheme.scale() : 1;
  return clamp({range_of_end(lower, dtype, scale).lower, range_of_end(upper, dtype, scale).upper},
               Range::of_type(dtype));
}

// Doubles hold every float, and its product with a power of 2.
class InDoubles {
 public:
  explicit InDoubles(Draft& draft) : draft_(draft) {}

  Term cast(const Term& x, DataType to, const Range& range = {}) {
    return draft_.emit("Cast", {x}, {Attr::of_int("to", static_cast<int64_t>(to))}, range, to);
  }

  Term apply(OpId op, Span<Term> inputs, DataType dtype = DataType::kDouble) {
    return draft_.emit(op, inputs, {}, {}, dtype);
  }

  Term number(double value) {
    const Ref<Attr> attr = Attr::of_tensor("value", Tensor::from_values<double>({}, {value}));
    return draft_.emit("Constant", {}, {attr}, {}, DataType::kDouble);
  }

  Term limit_mask(const Term& x, double limit) {
    const Term is_low = apply("LessOrEqual", {x, number(-kMaskThreshold)}, DataType::kBool);
    const Term is_high = apply("GreaterOrEqual", {x, number(kMaskThreshold)}, DataType::kBool);
    return apply("Where", {is_low, number(-limit), apply("Where", {is_high, number(limit), x})});
  }

 private:
  Draft& draft_;
};

Slot add_to_fixed(const Slot& floats, const Slot& wanted, const RealPort& port,
                  Translation& translation) {
  const std::string base = port.name + "_fixed";
  Operand output = wanted.operand;
  output.name = translation.assembly.new_value_name(base);
  const auto write = [&](Draft& draft) {
    InDoubles doubles(draft);
    Term x = doubles.cast(draft.read(floats, "X"), DataType::kDouble);
    if (port.mask_limit) x = doubles.limit_mask(x, static_cast<double>(*port.mask_limit));
    x = doubles.apply("Mul", {x, doubles.number(static_cast<double>(draft.scheme().scale()))});
    if (draft.scheme().rounding == RoundingMode::kNearest) x = doubles.apply("Round", {x});
    // The range may be wider than int64, and must not be taken to wrap.
    const Term whole = BuilderAccess::with_range(doubles.cast(x, DataType::kInt64), output.range);
    draft.outputs.push_back({whole, output, wanted.mask});
  };
  return translation.add_layer(translation.assembly.new_layer_name(base), "ToFixed", write).front();
}

Slot add_to_real(const Slot& integers, const RealPort& port, Translation& translation) {
  const auto write = [&](Draft& draft) {
    InDoubles doubles(draft);
    const Term x = doubles.cast(draft.read(integers, "X"), DataType::kDouble);
    const Term scale = doubles.number(static_cast<double>(draft.scheme().scale()));
    draft.outputs.push_back({doubles.cast(doubles.apply("Div", {x, scale}), port.dtype),
                             {.name = port.name, .shape = integers.operand.shape}});
  };
  const std::string name = translation.assembly.new_layer_name(port.name + "_real");
  return translation.add_layer(name, "ToReal", write).front();
}

void declare_port(Value& port, const Value& source, DataType dtype) {
  port.copy_annotations_from(source);
  port.set_type(source.dtype() == DataType::kUndefined ? Type::tensor(dtype)
                                                       : source.type()->clone());
  port.type()->set_dtype(dtype);
  if (source.shape()) port.set_shape(source.shape()->clone());
}

void add_default(Value& input, const Tensor& tensor, std::optional<int64_t> mask_limit,
                 Translation& translation) {
  try {
    input.set_const_value(
        input.dtype() == tensor.dtype()
            ? tensor.clone()
            : scale_tensor(tensor, translation.options.scheme, 1, mask_limit).tensor);
  } catch (const ArgumentError& error) {
    throw QuantizeError(strformat("the default of input {} {}", quote(input.name()), error.what()));
  }
  input.const_value()->set_name(input.name());
  translation.assembly.graph().register_initializer(input);
}

}  // namespace

void lower_inputs(const Graph& source, const ShapeAnalysis& facts, Translation& translation,
                  Description& description) {
  size_t defaults = 0;
  for (const Value* input : source.inputs()) {
    const Fact& fact = facts[*input];
    require_numbers(*input, fact, "input");
    const bool is_real = is_floating_point(fact.dtype);
    Slot slot{
        .value = &translation.assembly.graph().add_input(input->name()),
        .operand = {.name = std::string(input->name()),
                    .dtype = is_real ? DataType::kInt64 : fact.dtype,
                    .shape = fact.shape,
                    .power = is_real ? 1 : 0,
                    .range = assumed_range(*input, fact.dtype, translation)},
        .mask = is_real && translation.masks.is_added(*input) ? Mask::kInfinite : Mask::kNone};
    declare_port(*slot.value, *input, description.float_io ? fact.dtype : slot.operand.dtype);
    const std::optional<int64_t> mask_limit = input_mask_limit(*input, fact.dtype, translation);
    if (input->is_initializer()) {
      add_default(*slot.value, *input->const_value(), mask_limit, translation);
      ++defaults;
    }
    if (is_real) {
      const RealPort& port =
          description.inputs.emplace_back(RealPort{slot.operand.name, fact.dtype, mask_limit});
      const Slot floats{slot.value, {.name = port.name, .dtype = fact.dtype, .shape = fact.shape}};
      if (description.float_io) slot = add_to_fixed(floats, slot, port, translation);
    }
    translation.bind(*input, std::move(slot));
  }
  if (defaults == 0) return;
  translation.result.warnings.push_back(strformat(
      "{} of the initializers can be overridden, and so are not taken for constants; `onnxkit "
      "optimize --passes remove-initializers-from-inputs` makes them constants",
      defaults));
}

void lower_outputs(const Graph& source, const ShapeAnalysis& facts, Translation& translation,
                   Description& description) {
  Graph& graph = translation.assembly.graph();
  HashMap<std::string_view, Value*> ports;
  for (Value* input : graph.inputs()) ports[input->name()] = input;
  for (const Value* output : source.outputs()) {
    const Fact& fact = facts[*output];
    require_numbers(*output, fact, "output");
    const RealPort port{std::string(output->name()), fact.dtype};
    const bool is_real = is_floating_point(fact.dtype);
    if (is_real) description.outputs.push_back(port);
    Value*& value = ports[output->name()];
    if (!value) {
      try {
        Slot slot = translation.at_power(*output, 1);
        if (is_real && description.float_io) slot = add_to_real(slot, port, translation);
        value = slot.value;
        declare_port(*value, *output, slot.operand.dtype);
      } catch (const Unsupported& error) {
        throw QuantizeError(strformat("output {}: {}", quote(port.name), error.what()));
      }
    }
    graph.append_output(*value);
  }
}

}  // namespace onnxkit::fixed
