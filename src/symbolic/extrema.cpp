// The operands of a minimum or a maximum are sorted, none makes another needless, and whatever they
// have in common is taken out: min(2*seq - 2, 1022) is kept as 2*min(512, seq) - 2.

#include <algorithm>
#include <numeric>

#include "onnxkit/symbolic/expr.h"
#include "symbolic/prover.h"
#include "symbolic/terms.h"
#include "symbolic/work_limit.h"

namespace onnxkit {
namespace {

constexpr size_t kMostOperands = 16;

detail::AtomKind opposite(detail::AtomKind kind) {
  return kind == detail::AtomKind::kMin ? detail::AtomKind::kMax : detail::AtomKind::kMin;
}

// k*min(a, b) + r stands for the operands k*a + r and k*b + r.
void add_operands(detail::AtomKind kind, const Expr& expr, std::vector<Expr>& operands) {
  const auto terms = ExprAccess::terms(expr);
  std::optional<size_t> nested;
  for (size_t i = 0; i < terms.size(); ++i) {
    const detail::AtomKind wanted = terms[i].coefficient > 0 ? kind : opposite(kind);
    if (terms[i].factors.size() == 1 && terms[i].factors.front()->kind == wanted) nested = i;
  }
  if (!nested || operands.size() > kMostOperands) {
    operands.push_back(expr);
    return;
  }
  const Expr rest = without_term(expr, *nested);
  for (const Expr& operand : terms[*nested].factors.front()->operands) {
    add_operands(kind, operand * terms[*nested].coefficient + rest, operands);
  }
}

Expr shared_terms(const std::vector<Expr>& operands) {
  std::vector<detail::Term> shared;
  for (const detail::Term& term : ExprAccess::terms(operands.front())) {
    const auto has_it = [&](const Expr& operand) {
      return std::ranges::any_of(ExprAccess::terms(operand), [&](const detail::Term& other) {
        return other.coefficient == term.coefficient &&
               detail::compare(other.factors, term.factors) == 0;
      });
    };
    if (std::ranges::all_of(operands, has_it)) shared.push_back(term);
  }
  return ExprAccess::sum(std::move(shared));
}

Expr normalize_extremum(detail::AtomKind kind, std::vector<Expr> operands) {
  const auto transform = [&](const auto& change) {
    for (Expr& operand : operands) operand = change(operand);
    std::ranges::sort(operands,
                      [](const Expr& a, const Expr& b) { return detail::compare(a, b) < 0; });
    return std::ranges::none_of(operands, &Expr::is_unknown);
  };
  Expr outside = shared_terms(operands);
  if (!transform([&](const Expr& operand) { return operand - outside; })) return {};

  int64_t scale = 1;
  if (std::ranges::all_of(operands, [](const Expr& operand) {
        return operand.is_number() || ExprAccess::terms(operand).front().coefficient < 0;
      })) {
    scale = -1;
    kind = opposite(kind);
    if (!transform([](const Expr& operand) { return -operand; })) return {};
  }

  const int64_t shift = ExprAccess::offset(operands.back());
  outside = outside + Expr(shift) * scale;
  if (!transform([&](const Expr& operand) { return operand - shift; })) return {};

  int64_t divisor = 0;
  for (const Expr& operand : operands) divisor = std::gcd(divisor, common_divisor(operand));
  if (divisor == 0) return {};
  for (const Expr& operand : operands) {
    divisor = std::gcd(divisor, ExprAccess::offset(operand) % divisor);
  }
  transform([&](const Expr& operand) { return exact_div(operand, divisor).value_or(Expr()); });
  return ExprAccess::atom(kind, std::move(operands)) * (scale * divisor) + outside;
}

Expr extremum(detail::AtomKind kind, const Expr& a, const Expr& b) {
  if (a.is_unknown() || b.is_unknown()) return {};
  if (a.is_number() && b.is_number()) {
    return (kind == detail::AtomKind::kMin) == (*a.number() < *b.number()) ? a : b;
  }
  if (WorkLimit::is_spent()) return {};
  const WorkLimit limit;
  const auto beats = [&](const Expr& x, const Expr& y) {
    return kind == detail::AtomKind::kMin ? Prover().proves_at_least(y, x)
                                          : Prover().proves_at_least(x, y);
  };
  if (beats(a, b)) return a;
  if (beats(b, a)) return b;

  std::vector<Expr> candidates;
  add_operands(kind, a, candidates);
  add_operands(kind, b, candidates);
  if (candidates.size() > kMostOperands) return {};
  std::vector<Expr> operands;
  for (const Expr& candidate : candidates) {
    if (candidate.is_unknown() || WorkLimit::is_spent()) return {};
    if (std::ranges::any_of(operands, [&](const Expr& kept) { return beats(kept, candidate); })) {
      continue;
    }
    std::erase_if(operands, [&](const Expr& kept) { return beats(candidate, kept); });
    operands.push_back(candidate);
  }
  // Without its proofs, an operand may be left that the normal form cannot have.
  if (WorkLimit::is_spent()) return {};
  return operands.size() == 1 ? operands.front() : normalize_extremum(kind, std::move(operands));
}

}  // namespace

Expr minimum(const Expr& a, const Expr& b) { return extremum(detail::AtomKind::kMin, a, b); }

Expr maximum(const Expr& a, const Expr& b) { return extremum(detail::AtomKind::kMax, a, b); }

}  // namespace onnxkit
