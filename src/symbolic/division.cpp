// A quotient by a number c is kept as p//c, where p has no factor in common with c, its
// coefficients lie within c/2 of 0, the first is positive, and its offset lies from 0 to c - 1. A
// remainder is no atom of its own: a % c is a - c*(a//c), so padding to a multiple cancels by
// itself.

#include <algorithm>
#include <iterator>
#include <numeric>

#include "onnxkit/support/limits.h"
#include "onnxkit/symbolic/expr.h"
#include "symbolic/intervals.h"
#include "symbolic/prover.h"
#include "symbolic/terms.h"
#include "symbolic/work_limit.h"

namespace onnxkit {
namespace {

using detail::Factors;

bool precedes(const detail::AtomPtr& a, const detail::AtomPtr& b) {
  return detail::compare(*a, *b) < 0;
}

detail::Term leading_term(const Expr& expr) {
  if (expr.is_number()) return {*expr.number(), {}};
  return ExprAccess::terms(expr).front();
}

// The greatest product of atoms that divides both.
Factors common_factors(const Expr& a, const Expr& b) {
  if (ExprAccess::offset(a) != 0 || ExprAccess::offset(b) != 0) return {};
  Factors common = leading_term(b).factors;
  for (const Expr* expr : {&a, &b}) {
    for (const detail::Term& term : ExprAccess::terms(*expr)) {
      Factors both;
      std::ranges::set_intersection(common, term.factors, std::back_inserter(both), precedes);
      common = std::move(both);
    }
  }
  return common;
}

// (q + p//b)//c = (q*b + p)//(b*c), and -(p//b) = (b - 1 - p)//b.
std::optional<Expr> merge_quotients(const Expr& dividend, int64_t divisor) {
  const auto terms = ExprAccess::terms(dividend);
  for (size_t i = 0; i < terms.size(); ++i) {
    const detail::Atom& inner = *terms[i].factors.front();
    if (std::abs(terms[i].coefficient) != 1 || terms[i].factors.size() != 1 ||
        inner.kind != detail::AtomKind::kQuotient || !inner.operands[1].is_number()) {
      continue;
    }
    const Expr& b = inner.operands[1];
    const Expr p = terms[i].coefficient > 0 ? inner.operands[0] : b - 1 - inner.operands[0];
    Expr merged = floor_div(without_term(dividend, i) * b + p, b * divisor);
    if (!merged.is_unknown()) return merged;
    break;
  }
  return std::nullopt;
}

// `rest` has no part that is a multiple of `divisor`.
Expr proper_quotient(const Expr& rest, int64_t divisor) {
  if (rest.is_unknown()) return {};
  if (rest.is_number()) return 0;
  const int64_t offset = ExprAccess::offset(rest);
  if (const int64_t shared = std::gcd(common_divisor(rest), divisor); shared > 1) {
    const Expr reduced = exact_div(rest - offset, shared).value_or(Expr());
    return floor_div(reduced + offset / shared, divisor / shared);
  }
  if (std::optional<Expr> merged = merge_quotients(rest, divisor)) return *merged;

  if (leading_term(rest).coefficient < 0) return -floor_div(divisor - 1 - rest, divisor);
  const Bounds bounds = Prover().bounds(rest);
  if (bounds.lower != kNoLowerBound && bounds.upper != kNoUpperBound &&
      divide_down(bounds.lower, divisor) == divide_down(bounds.upper, divisor)) {
    return divide_down(bounds.lower, divisor);
  }
  return ExprAccess::atom(detail::AtomKind::kQuotient, {rest, divisor});
}

Expr divide_by_number(const Expr& a, int64_t divisor) {
  if (divisor == 0) return {};
  if (divisor < 0) return floor_div(-a, -Expr(divisor));
  if (divisor == 1) return a;
  std::vector<detail::Term> whole;
  std::vector<detail::Term> rest;
  std::optional<bool> ties_go_down;
  for (const detail::Term& term : ExprAccess::terms(a)) {
    int64_t quotient = divide_down(term.coefficient, divisor);
    int64_t remainder = term.coefficient % divisor + (term.coefficient % divisor < 0 ? divisor : 0);
    // Half the divisor could go either way, and takes the sign of the first term that is left.
    if (remainder != 0 && !ties_go_down) ties_go_down = term.coefficient < 0;
    if (remainder > divisor - remainder || (remainder == divisor - remainder && *ties_go_down)) {
      remainder -= divisor;
      ++quotient;
    }
    whole.push_back({quotient, term.factors});
    rest.push_back({remainder, term.factors});
  }
  const int64_t offset = ExprAccess::offset(a);
  const int64_t spare = offset % divisor + (offset % divisor < 0 ? divisor : 0);
  return ExprAccess::sum(std::move(whole), divide_down(offset, divisor)) +
         proper_quotient(ExprAccess::sum(std::move(rest), spare), divisor);
}

}  // namespace

std::optional<Expr> exact_div(const Expr& a, const Expr& b) {
  if (a.is_unknown() || b.is_unknown() || b == 0) return std::nullopt;
  if (a == b) return 1;
  if (b == 1) return a;
  const WorkLimit limit;
  const detail::Term divisor = leading_term(b);
  Expr quotient = 0;
  Expr rest = a;
  for (size_t step = 0; step <= limits::kMaxExpressionSize; ++step) {
    if (rest.is_unknown() || quotient.is_unknown()) break;
    if (rest == 0) return quotient;
    if (!b.is_number() && WorkLimit::is_spent()) break;
    const detail::Term term = leading_term(rest);
    if ((term.coefficient == kNoLowerBound && divisor.coefficient == -1) ||
        term.coefficient % divisor.coefficient != 0 ||
        !std::ranges::includes(term.factors, divisor.factors, precedes)) {
      break;
    }
    Factors factors;
    std::ranges::set_difference(term.factors, divisor.factors, std::back_inserter(factors),
                                precedes);
    const Expr part = ExprAccess::term(term.coefficient / divisor.coefficient, std::move(factors));
    quotient = quotient + part;
    rest = rest - part * b;
  }
  return std::nullopt;
}

Expr floor_div(const Expr& a, const Expr& b) {
  if (a.is_unknown() || b.is_unknown()) return {};
  if (b.is_number()) return divide_by_number(a, *b.number());
  if (std::optional<Expr> quotient = exact_div(a, b)) return *quotient;
  if (leading_term(b).coefficient < 0) return floor_div(-a, -b);

  int64_t shared = std::gcd(common_divisor(a), common_divisor(b));
  for (const Expr* expr : {&a, &b}) shared = std::gcd(shared, ExprAccess::offset(*expr) % shared);
  const Expr common = ExprAccess::term(shared, common_factors(a, b));
  if (common != 1) {
    return floor_div(exact_div(a, common).value_or(Expr()), exact_div(b, common).value_or(Expr()));
  }
  // (a*k)//(a*c) where `a` is a sum.
  if (const std::optional<Expr> primitive = exact_div(b, common_divisor(b))) {
    if (const std::optional<Expr> multiple = exact_div(a, *primitive)) {
      return floor_div(*multiple, common_divisor(b));
    }
  }
  if (Prover().proves_at_least(a, 0) && Prover().proves_at_least(b, a + 1)) return 0;
  return ExprAccess::atom(detail::AtomKind::kQuotient, {a, b});
}

Expr ceil_div(const Expr& a, const Expr& b) { return -floor_div(-a, b); }

Expr mod(const Expr& a, const Expr& b) { return a - b * floor_div(a, b); }

}  // namespace onnxkit
