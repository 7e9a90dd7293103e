// Two steps with constants become one.

#include <algorithm>
#include <cmath>

#include "passes/rules/arithmetic/operands.h"
#include "passes/rules/arithmetic/rules.h"

namespace onnxkit::arithmetic {
namespace {

// A term that is this much smaller than the other is a guard, as in Log(1 - x + 1e-10).
constexpr double kWidestTermRatio = 256;
// Adding and then subtracting a larger number is a way to round.
constexpr double kLargestCancellingTerm = 16;

using StepReader = std::optional<ConstantStep> (*)(const Node*, Rewriter&);

struct Chain {
  ConstantStep inner;
  ConstantStep outer;
  std::vector<double> first;
  std::vector<double> second;
  bool is_whole;

  // One list is a single number, or both have one shape.
  template <typename Test>
  bool holds_for_pairs(Test test) const {
    for (size_t i = 0; i < std::max(first.size(), second.size()); ++i) {
      if (!test(first[i % first.size()], second[i % second.size()])) return false;
    }
    return true;
  }
};

bool pairs_elementwise(const Tensor& a, const Tensor& b) {
  return a.element_count() == 1 || b.element_count() == 1 ||
         (a.element_count() == b.element_count() &&
          std::equal(a.dims().rbegin(),
                     a.dims().rbegin() + std::min(std::ssize(a.dims()), std::ssize(b.dims())),
                     b.dims().rbegin()));
}

std::optional<Chain> chain_of(const Node& node, StepReader step_of, Rewriter& rewriter) {
  const DataType dtype = rewriter.dtype(node.output());
  const bool is_whole = dtype == DataType::kInt32 || dtype == DataType::kInt64;
  const auto outer = is_whole || is_wide_float(dtype) ? step_of(&node, rewriter) : std::nullopt;
  const auto inner = outer ? step_of(rewriter.producer(outer->x), rewriter) : std::nullopt;
  if (!inner || !rewriter.has_one_use(outer->x) ||
      !pairs_elementwise(*rewriter.constant(inner->constant),
                         *rewriter.constant(outer->constant))) {
    return std::nullopt;
  }
  auto first = small_numbers(inner->constant, rewriter);
  auto second = small_numbers(outer->constant, rewriter);
  if (!first || !second) return std::nullopt;
  return Chain{*inner, *outer, std::move(*first), std::move(*second), is_whole};
}

bool fits_int32(double number) { return std::abs(number) < 0x1p31; }

bool can_add_first(double a, double b) {
  const double larger = std::max(std::abs(a), std::abs(b));
  const double smaller = std::min(std::abs(a), std::abs(b));
  if (!fits_int32(a) || !fits_int32(b)) return false;
  return smaller == 0 ||
         (larger <= smaller * kWidestTermRatio && (a * b > 0 || larger <= kLargestCancellingTerm));
}

}  // namespace

// x * a * b -> x * (a * b)
// x / a * b -> x * (b / a), which for integers would truncate elsewhere
// x / a / b -> x / (a * b)
bool merge_factors(const Node& node, Rewriter& rewriter) {
  const auto chain = chain_of(node, factor_step, rewriter);
  if (!chain) return false;
  const ConstantStep& inner = chain->inner;
  const ConstantStep& outer = chain->outer;
  const bool is_alike = inner.is_inverse == outer.is_inverse;
  const auto is_safe = [&](double a, double b) {
    if (!chain->is_whole) return is_moderate(a) && is_moderate(b);
    return is_alike && fits_int32(a * b) && (!inner.is_inverse || (a > 0 && b > 0));
  };
  if (!chain->holds_for_pairs(is_safe)) return false;
  Value* factor = inner.is_inverse
                      ? rewriter.fold(is_alike ? "Mul" : "Div", {outer.constant, inner.constant})
                      : rewriter.fold(is_alike ? "Mul" : "Div", {inner.constant, outer.constant});
  return factor &&
         rewriter.replace(node, is_alike && inner.is_inverse ? "Div" : "Mul", {inner.x, factor});
}

// x + a - b -> x + (a - b)
// b - (x + a) -> (b - a) - x
bool merge_terms(const Node& node, Rewriter& rewriter) {
  const auto chain = chain_of(node, term_step, rewriter);
  if (!chain) return false;
  const ConstantStep& inner = chain->inner;
  const ConstantStep& outer = chain->outer;
  const bool subtracts_first = inner.is_inverse != outer.negates_x;
  const auto is_safe = [&](double a, double b) {
    if (chain->is_whole) return fits_int32(std::abs(a) + std::abs(b));
    return can_add_first(subtracts_first ? -a : a, outer.is_inverse ? -b : b);
  };
  if (!chain->holds_for_pairs(is_safe)) return false;
  Value* first = subtracts_first ? rewriter.fold("Neg", {inner.constant}) : inner.constant;
  Value* term = rewriter.fold(outer.is_inverse ? "Sub" : "Add", {first, outer.constant});
  if (!term) return false;
  return inner.negates_x != outer.negates_x ? rewriter.replace(node, "Sub", {term, inner.x})
                                            : rewriter.replace(node, "Add", {inner.x, term});
}

}  // namespace onnxkit::arithmetic
