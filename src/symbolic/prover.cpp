#include "symbolic/prover.h"

#include <algorithm>

#include "symbolic/intervals.h"
#include "symbolic/work_limit.h"

namespace onnxkit {
namespace {

constexpr int kProofSteps = 48;
// Only the latest are tried, so that a question takes constant time.
constexpr size_t kMostInequalitiesTried = 24;

// Whether the term equals the least of the terms that it would be with each operand of the atom.
bool is_least_of_operands(const detail::Term& term, const detail::Atom& atom) {
  return atom.kind == (term.coefficient > 0 ? detail::AtomKind::kMin : detail::AtomKind::kMax);
}

}  // namespace

Bounds Prover::bounds(const Expr& expr) {
  if (expr.is_unknown() || expr.is_number()) return expr.bounds();
  const WorkLimit limit;
  Bounds result = interval(expr);
  steps_left_ = kProofSteps;
  result.lower = lower_bound(expr, kNoUpperBound);
  steps_left_ = kProofSteps;
  const int64_t negated = lower_bound(-expr, kNoUpperBound);
  if (negated != kNoLowerBound) result.upper = std::min(result.upper, -negated);
  return result;
}

bool Prover::proves_at_least(const Expr& a, const Expr& least) {
  if (a.is_number() && least.is_number()) return *a.number() >= *least.number();
  if (least.is_number() && !a.is_unknown() && interval(a).lower >= *least.number()) return true;
  if (WorkLimit::is_spent()) return false;
  const WorkLimit limit;
  const Expr difference = a - least;
  steps_left_ = kProofSteps;
  if (lower_bound(difference, 0) >= 0) return true;
  if (!premises_ || difference.is_unknown() || difference.is_number()) return false;

  const std::span<const Expr> known = premises_->inequalities;
  const auto tried = known.last(std::min(known.size(), kMostInequalitiesTried));
  return std::ranges::any_of(tried, [&](const Expr& inequality) {
    const uint64_t shared_symbols =
        ExprAccess::summary(difference)->symbol_bits & ExprAccess::summary(inequality)->symbol_bits;
    if (shared_symbols == 0 || WorkLimit::is_spent()) return false;
    steps_left_ = kProofSteps / 4;
    return lower_bound(difference - inequality, 0) >= 0;
  });
}

Bounds Prover::interval(const Expr& expr) const {
  if (!premises_ || premises_->symbol_bounds.empty() || expr.is_unknown()) return expr.bounds();
  Bounds total{ExprAccess::offset(expr), ExprAccess::offset(expr)};
  for (const detail::Term& term : ExprAccess::terms(expr)) {
    Bounds product{term.coefficient, term.coefficient};
    for (const detail::AtomPtr& atom : term.factors) {
      product = multiply_bounds(product, interval(*atom));
    }
    total = add_bounds(total, product);
  }
  return total;
}

Bounds Prover::interval(const detail::Atom& atom) const {
  if (!premises_) return atom.summary.bounds;
  WorkLimit::charge(1);
  if (atom.kind == detail::AtomKind::kSymbol) {
    const auto found = premises_->symbol_bounds.find(atom.name);
    return found == premises_->symbol_bounds.end() ? atom.summary.bounds : found->second;
  }
  Bounds result = interval(atom.operands.front());
  for (const Expr& operand : std::span(atom.operands).subspan(1)) {
    result = combine_bounds(atom.kind, result, interval(operand));
  }
  return result;
}

// It stops looking once it has reached `enough`.
int64_t Prover::lower_bound(const Expr& expr, int64_t enough) {
  if (WorkLimit::is_spent()) return expr.bounds().lower;
  const int64_t plain = interval(expr).lower;
  const auto terms = ExprAccess::terms(expr);
  if (plain >= enough || terms.empty() || --steps_left_ < 0) return plain;

  // A step that loses nothing goes before one that does.
  std::optional<std::pair<size_t, size_t>> choice;
  for (size_t i = 0; i < terms.size(); ++i) {
    const detail::Factors& factors = terms[i].factors;
    for (size_t j = 0; j < factors.size(); ++j) {
      if (factors[j]->kind == detail::AtomKind::kSymbol) continue;
      const auto keeps_sign = [&](const detail::AtomPtr& other) {
        return &other == &factors[j] || interval(*other).lower >= 0;
      };
      if (!std::ranges::all_of(factors, keeps_sign)) continue;
      if (!choice || is_least_of_operands(terms[i], *factors[j])) choice = {i, j};
    }
  }
  if (!choice) return terms.size() > 1 ? std::max(plain, from_least_sizes(expr)) : plain;
  return std::max(plain, through_atom(expr, choice->first, choice->second, enough));
}

// Puts a bound of one atom in its place. The other factors of its term are at least 0.
int64_t Prover::through_atom(const Expr& expr, size_t term_index, size_t factor_index,
                             int64_t enough) {
  const detail::Term& term = ExprAccess::terms(expr)[term_index];
  const detail::Atom& atom = *term.factors[factor_index];
  const Expr rest = without_term(expr, term_index);
  const Expr weight = cofactor(term, factor_index);

  if (atom.kind != detail::AtomKind::kQuotient) {
    const bool takes_least = is_least_of_operands(term, atom);
    int64_t result = takes_least ? kNoUpperBound : kNoLowerBound;
    for (const Expr& operand : atom.operands) {
      const int64_t bound = lower_bound(rest + weight * operand, enough);
      result = takes_least ? std::min(result, bound) : std::max(result, bound);
      if (takes_least ? result == kNoLowerBound : result >= enough) break;
    }
    return result;
  }

  // For a positive b, b*(a//b) lies from a - b + 1 to a.
  const Expr& dividend = atom.operands[0];
  const Expr& divisor = atom.operands[1];
  if (interval(divisor).lower < 0) return kNoLowerBound;
  const Expr multiple = term.coefficient > 0 ? dividend - divisor + 1 : dividend;
  if (const std::optional<int64_t> number = divisor.number()) {
    const int64_t scaled = lower_bound(rest * divisor + weight * multiple, kNoUpperBound);
    return scaled == kNoLowerBound ? scaled : divide_up(scaled, *number);
  }
  if (const std::optional<Expr> times = exact_div(weight, divisor)) {
    const Bounds sign = interval(*times);
    if (term.coefficient > 0 ? sign.lower >= 0 : sign.upper <= 0) {
      return lower_bound(rest + *times * multiple, enough);
    }
  }
  if (interval(dividend).lower < 0) return kNoLowerBound;
  return lower_bound(term.coefficient > 0 ? rest : rest + weight * dividend, enough);
}

// With batch >= 1, batch*seq - seq is (batch' + 1)*seq - seq, whose terms are all at least 0.
int64_t Prover::from_least_sizes(const Expr& expr) const {
  if (!premises_ || ExprAccess::terms(expr).front().factors.size() < 2) return kNoLowerBound;
  const auto shift = [&](const detail::Atom& atom) -> std::optional<Expr> {
    if (atom.kind != detail::AtomKind::kSymbol) return Expr();
    const int64_t least = interval(atom).lower;
    return least == 0 ? std::nullopt : std::optional(Expr::symbol(atom.name) + least);
  };
  return map_atoms(expr, shift).bounds().lower;
}

}  // namespace onnxkit
