// Comparisons, and operators on truth values and on bits.

#include <functional>

#include "ops/kernels/numbers.h"
#include "ops/kernels/table.h"

namespace onnxkit::kernels {
namespace {

template <typename Relation>
void compare(Context& context) {
  require(context.dtype(0) == context.dtype(1), kMixedTypes);
  visit_wide_type(context.dtype(0), [&]<typename T>(T) {
    context.set_output(map_pair<T>(context, context.array(0), context.array(1), Relation()));
  });
}

void equal(Context& context) {
  if (context.dtype(0) != DataType::kString) return compare<std::equal_to<>>(context);
  require(context.dtype(1) == DataType::kString, kMixedTypes);
  Array result = context.allocate_output();
  const Array a = context.broadcast(context.array(0), result.dims);
  const Array b = context.broadcast(context.array(1), result.dims);
  for (size_t i = 0; i < result.count; ++i) {
    const std::string& text = *a.elements<const std::string*>()[i];
    context.spend(1, text.size());
    result.places<bool>()[i] = text == *b.elements<const std::string*>()[i];
  }
  context.set_output(result);
}

template <typename Operation>
void on_bits(Context& context) {
  context.set_output(map_pair<uint64_t>(context, context.array(0), context.array(1), Operation()));
}

void logical_not(Context& context) { map_input<uint64_t>(context, std::logical_not<>()); }
void bitwise_not(Context& context) { map_input<uint64_t>(context, std::bit_not<>()); }

void bit_shift(Context& context) {
  const std::string_view direction = context.string_attr("direction");
  require(direction == "LEFT" || direction == "RIGHT", "its direction is not known");
  const bool goes_left = direction == "LEFT";
  const bool has_sign = is_signed(context.dtype(0));
  const uint64_t bits = bit_width(context.dtype(0));
  const auto shift = [&](uint64_t x, uint64_t count) -> uint64_t {
    const uint64_t fill = !goes_left && has_sign && static_cast<int64_t>(x) < 0 ? UINT64_MAX : 0;
    if (count < bits) return goes_left ? x << count : ((x ^ fill) >> count) ^ fill;
    require_defined(context.opset() >= 28, "it shifts by more bits than there are");
    return fill;
  };
  context.set_output(map_pair<uint64_t>(context, context.array(0), context.array(1), shift));
}

void is_nan(Context& context) {
  map_input<double>(context, [](double x) { return std::isnan(x); });
}

void is_inf(Context& context) {
  const bool negative = context.int_attr("detect_negative") != 0;
  const bool positive = context.int_attr("detect_positive") != 0;
  map_input<double>(context,
                    [=](double x) { return std::isinf(x) && (x < 0 ? negative : positive); });
}

}  // namespace

void add_logic_kernels(Table& table) {
  table.add("And", on_bits<std::bit_and<>>);
  table.add("BitShift", bit_shift);
  table.add("BitwiseAnd", on_bits<std::bit_and<>>);
  table.add("BitwiseNot", bitwise_not);
  table.add("BitwiseOr", on_bits<std::bit_or<>>);
  table.add("BitwiseXor", on_bits<std::bit_xor<>>);
  table.add("Equal", equal);
  table.add("Greater", compare<std::greater<>>);
  table.add("GreaterOrEqual", compare<std::greater_equal<>>);
  table.add("IsInf", is_inf);
  table.add("IsNaN", is_nan);
  table.add("Less", compare<std::less<>>);
  table.add("LessOrEqual", compare<std::less_equal<>>);
  table.add("Not", logical_not);
  table.add("Or", on_bits<std::bit_or<>>);
  table.add("Xor", on_bits<std::bit_xor<>>);
}

}  // namespace onnxkit::kernels
