#include "fixed/handlers/elementwise/size_origin.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>
#include <vector>

#include "ir/op_queries.h"
#include "onnxkit/ir/graph.h"
#include "onnxkit/support/limits.h"
#include "onnxkit/tensor/elements.h"

namespace onnxkit::fixed {
namespace {

struct Origin {
  bool is_real = false;
  Fidelity fidelity = Fidelity::kWhole;
  const Tensor* constant = nullptr;
};

DataType cast_target(const Node& cast) {
  return static_cast<DataType>(cast.find_attr("to")->as_int());
}

bool is_whole(double number) { return std::isfinite(number) && number == std::floor(number); }

// Whether both a float and the scheme hold its products with sizes.
bool is_short_fraction(double number, const Scheme& scheme) {
  constexpr int64_t kFinestStep = 256;
  return is_whole(number * static_cast<double>(std::gcd(scheme.scale(), kFinestStep)));
}

Fidelity constant_fidelity(const Tensor& tensor, const Scheme& scheme) {
  if (!is_floating_point(tensor.dtype())) return Fidelity::kWhole;
  if (tensor.element_count() > limits::kMaxTrackedElements) return Fidelity::kUnsure;
  const std::vector<double> numbers = to_doubles(tensor);
  if (std::ranges::all_of(numbers, is_whole)) return Fidelity::kWhole;
  const auto is_short = [&](double number) { return is_short_fraction(number, scheme); };
  return std::ranges::all_of(numbers, is_short) ? Fidelity::kExact : Fidelity::kUnsure;
}

Fidelity product_fidelity(const Origin& size, const Origin& factor, const Scheme& scheme) {
  if (size.fidelity != Fidelity::kWhole) return Fidelity::kUnsure;
  if (factor.fidelity <= Fidelity::kExact) return factor.fidelity;
  return factor.constant && needs_float_product(*factor.constant, scheme) ? Fidelity::kProduct
                                                                          : Fidelity::kUnsure;
}

Fidelity quotient_fidelity(const Origin& a, const Origin& b, const Scheme& scheme) {
  if (std::max(a.fidelity, b.fidelity) > Fidelity::kExact) return Fidelity::kUnsure;
  const auto divides_exactly = [&](double divisor) {
    return is_short_fraction(1 / divisor, scheme);
  };
  const bool is_exact = a.fidelity == Fidelity::kWhole && b.constant &&
                        std::ranges::all_of(to_doubles(*b.constant), divides_exactly);
  return is_exact ? Fidelity::kExact : Fidelity::kQuotient;
}

Fidelity real_fidelity(const Node& node, const std::vector<Origin>& inputs, const Scheme& scheme) {
  const auto [best, worst] = std::ranges::minmax(inputs, {}, &Origin::fidelity);
  if (is_one_of(node, {"Floor", "Ceil", "Round", "Sign"})) return Fidelity::kWhole;
  if (node.op().is("Div")) return quotient_fidelity(inputs[0], inputs[1], scheme);
  if (node.op().is("Mul")) return product_fidelity(best, worst, scheme);
  if (is_one_of(node,
                {"Abs",   "Clip",    "Concat",    "Expand",    "Flatten",   "Gather",  "Max",
                 "Min",   "Neg",     "ReduceMax", "ReduceMin", "Relu",      "Reshape", "Slice",
                 "Split", "Squeeze", "Tile",      "Transpose", "Unsqueeze", "Where"})) {
    return worst.fidelity;
  }
  if (is_one_of(node, {"Add", "Sub"}) && best.fidelity == Fidelity::kWhole &&
      worst.fidelity == Fidelity::kQuotient) {
    return Fidelity::kQuotient;
  }
  if (is_one_of(node, {"Add", "Sub", "Sum", "Mod", "Range", "ReduceSum", "CumSum"}) &&
      worst.fidelity <= Fidelity::kExact) {
    return worst.fidelity;
  }
  const bool stays_whole = node.op().is("ReduceProd") && worst.fidelity == Fidelity::kWhole;
  return stays_whole ? Fidelity::kWhole : Fidelity::kUnsure;
}

Origin origin_of_cast(DataType target, const Origin& input) {
  if (!is_floating_point(target)) return {};
  // A narrow float rounds sizes that are quite ordinary.
  return {true, bit_width(target) < 32 ? Fidelity::kUnsure : input.fidelity};
}

Origin origin_of_result(const Node& node, const std::vector<Origin>& inputs, const Scheme& scheme) {
  if (node.op().is("Cast")) return origin_of_cast(cast_target(node), inputs[0]);
  if (is_one_of(node, {"Equal", "Greater", "GreaterOrEqual", "Less", "LessOrEqual"})) return {};
  if (node.op().is("ConstantOfShape")) {
    const Attr* fill = node.find_attr("value");
    if (!fill) return {true, Fidelity::kWhole};
    const Tensor& value = fill->as_tensor();
    return {is_floating_point(value.dtype()), constant_fidelity(value, scheme)};
  }
  if (std::ranges::none_of(inputs, &Origin::is_real)) return {};
  return {true, real_fidelity(node, inputs, scheme)};
}

const Tensor* constant_behind(const Value& value) {
  if (const Node* node = value.producer(); node && node->op().is("Constant")) {
    const Attr* content = node->find_attr("value");
    return content ? &content->as_tensor() : nullptr;
  }
  return value.is_graph_input() ? nullptr : value.const_value();
}

}  // namespace

std::optional<Fidelity> size_fidelity(const Value& value, const Scheme& scheme, size_t reach) {
  std::unordered_map<const Value*, Origin> known;
  std::vector<const Value*> pending{&value};
  bool reads_a_size = false;
  while (!pending.empty()) {
    if (known.size() + pending.size() > reach) return std::nullopt;
    const Value* next = pending.back();
    const Node* node = next->producer();
    if (const Tensor* tensor = constant_behind(*next)) {
      known[next] = {is_floating_point(tensor->dtype()), constant_fidelity(*tensor, scheme),
                     tensor};
    } else if (!node || node->has_subgraphs()) {
      return std::nullopt;
    } else if (is_one_of(*node, {"Shape", "Size"})) {
      known[next] = {};
      reads_a_size = true;
    } else {
      std::vector<Origin> inputs;
      for (const Value* input : node->inputs()) {
        if (!input) continue;
        const auto found = known.find(input);
        if (found == known.end()) {
          pending.push_back(input);
          break;
        }
        inputs.push_back(found->second);
      }
      if (pending.back() != next) continue;
      if (inputs.empty()) return std::nullopt;
      known[next] = origin_of_result(*node, inputs, scheme);
    }
    pending.pop_back();
  }
  return reads_a_size ? std::optional(known.at(&value).fidelity) : std::nullopt;
}

bool needs_float_product(const Tensor& factors, const Scheme& scheme) {
  if (factors.dtype() != DataType::kFloat ||
      factors.element_count() > limits::kMaxTrackedElements) {
    return false;
  }
  // The lower limit keeps a factor's denominator, times any S, within int64.
  const auto is_moderate = [](double number) {
    return std::abs(number) >= 0x1p-7 && std::abs(number) < 0x1p23;
  };
  return constant_fidelity(factors, scheme) == Fidelity::kUnsure &&
         std::ranges::all_of(to_doubles(factors), is_moderate);
}

bool is_rounded_next(const Value& value) {
  for (const auto& use : value.uses()) {
    const Node& reader = *use.node;
    if (is_one_of(reader, {"Floor", "Ceil", "Round"})) return true;
    if (reader.op().is("Cast") && is_integer(cast_target(reader))) return true;
  }
  return false;
}

}  // namespace onnxkit::fixed
