// Casts that do nothing, or nothing that the next one would not.

#include "passes/rules/arithmetic/operands.h"
#include "passes/rules/arithmetic/rules.h"

namespace onnxkit::arithmetic {
namespace {

// The binary digits of a type's magnitude or significand; 0 for the types whose casts depend on
// attributes or on formatting.
int digits_of(DataType dtype) {
  switch (dtype) {
    case DataType::kBool:
      return 1;
    case DataType::kBfloat16:
      return 8;
    case DataType::kFloat16:
      return 11;
    case DataType::kFloat:
      return 24;
    case DataType::kDouble:
      return 53;
    default:
      return is_integer(dtype) && bit_width(dtype) >= 8
                 ? bit_width(dtype) - (is_signed(dtype) ? 1 : 0)
                 : 0;
  }
}

bool holds_all(DataType wide, DataType narrow) {
  if (wide == narrow || narrow == DataType::kBool) return true;
  if (is_floating_point(narrow)) {
    return is_floating_point(wide) && bit_width(wide) > bit_width(narrow);
  }
  return digits_of(wide) >= digits_of(narrow) && (is_signed(wide) || !is_signed(narrow));
}

bool can_skip(DataType from, DataType middle, DataType to) {
  if (digits_of(from) == 0 || digits_of(middle) == 0 || digits_of(to) == 0) return false;
  if (is_integer(from) && is_floating_point(middle)) {
    if (to == DataType::kBool) return true;
    // Out of range, an integer wraps and a float does not.
    if (is_integer(to) && !holds_all(to, from)) return false;
  }
  const bool keeps_low_bits = is_integer(from) && is_integer(middle) && is_integer(to) &&
                              bit_width(to) <= bit_width(middle);
  return keeps_low_bits || holds_all(middle, from);
}

}  // namespace

// Cast(x, the type of x) -> x
//
// Not for float8e5m2, whose infinities a Cast may saturate.
bool remove_noop_cast(const Node& node, Rewriter& rewriter) {
  const DataType dtype = rewriter.dtype(node.input(0));
  return is_known(dtype) && dtype != DataType::kFloat8E5M2 &&
         dtype == rewriter.dtype(node.output()) && bypass(node, rewriter);
}

// CastLike(x, y) -> Cast(x, the type of y)
//
// In every opset, Cast has the attributes of CastLike.
bool resolve_cast_like(const Node& node, Rewriter& rewriter) {
  const DataType dtype = rewriter.dtype(node.input(1));
  if (!is_known(dtype)) return false;
  std::vector<Ref<Attr>> attrs(node.attrs().begin(), node.attrs().end());
  attrs.push_back(Attr::of_int("to", static_cast<int64_t>(dtype)));
  return rewriter.replace(node, "Cast", {node.input(0)}, attrs);
}

// Cast(Cast(x, middle), to) -> Cast(x, to)
bool merge_casts(const Node& node, Rewriter& rewriter) {
  const Node* inner = rewriter.producer(node.input(0), "Cast");
  return inner &&
         can_skip(rewriter.dtype(inner->input(0)), rewriter.dtype(node.input(0)),
                  rewriter.dtype(node.output())) &&
         rewriter.update(node, {inner->input(0)});
}

}  // namespace onnxkit::arithmetic
