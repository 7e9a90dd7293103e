#include "onnxkit/ops/shape_context.h"

#include "ops/size_knowledge.h"
#include "support/strings.h"
#include "symbolic/work_limit.h"

namespace onnxkit {

Expr ShapeContext::require_equal(const Expr& a, const Expr& b, std::string_view what) {
  return sizes_.require_equal(a, b, what);
}

void ShapeContext::require_at_least(const Expr& a, const Expr& least, std::string_view what) {
  sizes_.require_at_least(a, least, what);
}

Expr ShapeContext::require_divisible(const Expr& a, const Expr& divisor, std::string_view what) {
  const Expr dividend = simplify(a);
  const Expr by = simplify(divisor);
  if (by == 0) throw ShapeError(strformat("{} cannot be divided by 0", what));
  if (std::optional<Expr> quotient = exact_div(dividend, by)) return *quotient;
  Expr quotient = floor_div(dividend, by);
  if (sizes_.constraints().proves_different(dividend, quotient * by)) {
    throw ShapeError(strformat("{} must be a multiple of {}, not {}", what, escape(to_string(by)),
                               escape(to_string(dividend))));
  }
  sizes_.require_multiple(dividend, by, quotient);
  return quotient;
}

Expr ShapeContext::broadcast(const Expr& a, const Expr& b) { return sizes_.broadcast(a, b); }

Dims ShapeContext::broadcast(const Dims& a, const Dims& b) {
  const WorkLimit limit(2 * WorkLimit::kPerQuestion);
  const bool a_is_longer = a.size() >= b.size();
  Dims result = a_is_longer ? a : b;
  try {
    for (size_t back = 1; back <= std::min(a.size(), b.size()); ++back) {
      result[result.size() - back] = broadcast(a[a.size() - back], b[b.size() - back]);
    }
  } catch (const ShapeError&) {
    throw ShapeError(strformat("the shapes {} and {} cannot be broadcast together",
                               escape(to_string(a)), escape(to_string(b))));
  }
  return result;
}

void ShapeContext::require_broadcastable(const Dims& operand, const Dims& target,
                                         std::string_view what) {
  const auto refuse = [&] {
    throw ShapeError(strformat("{} of shape {} cannot be broadcast to {}", what,
                               escape(to_string(operand)), escape(to_string(target))));
  };
  if (operand.size() > target.size()) refuse();
  for (size_t back = 1; back <= operand.size(); ++back) {
    const Expr& size = operand[operand.size() - back];
    const Expr& goal = target[target.size() - back];
    if (size == goal || size == 1) continue;
    const bool cannot_be_one = sizes_.constraints().proves_different(size, 1);
    const bool cannot_be_goal = sizes_.constraints().proves_different(size, goal);
    if (cannot_be_one && cannot_be_goal) refuse();
    if (cannot_be_one) require_equal(goal, size, what);
    if (cannot_be_goal) require_equal(size, 1, what);
  }
}

bool ShapeContext::proves_at_least(const Expr& a, const Expr& least) const {
  return sizes_.proves_at_least(a, least);
}

Expr ShapeContext::simplify(const Expr& expr) const { return sizes_.simplify(expr); }

Expr ShapeContext::fresh_size(std::string_view hint) { return sizes_.fresh_size(hint); }

}  // namespace onnxkit
