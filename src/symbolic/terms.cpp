#include "symbolic/terms.h"

#include <algorithm>
#include <numeric>

#include "onnxkit/support/limits.h"
#include "support/hash.h"
#include "symbolic/intervals.h"
#include "symbolic/work_limit.h"

namespace onnxkit {
namespace detail {
namespace {

template <typename T>
int compare_numbers(T a, T b) noexcept {
  return (a > b) - (a < b);
}

Summary summarize(const std::vector<Term>& terms) {
  Summary summary{.bounds = {0, 0}};
  for (const Term& term : terms) {
    summary.hash = hash_combine(summary.hash + 1, static_cast<uint64_t>(term.coefficient));
    Bounds bounds{term.coefficient, term.coefficient};
    for (const AtomPtr& atom : term.factors) {
      summary.hash = hash_combine(summary.hash, atom->summary.hash);
      summary.size += atom->summary.size;
      summary.symbol_bits |= atom->summary.symbol_bits;
      summary.is_resolved &= atom->summary.is_resolved;
      bounds = multiply_bounds(bounds, atom->summary.bounds);
    }
    summary.bounds = add_bounds(summary.bounds, bounds);
  }
  return summary;
}

}  // namespace

int compare(const Atom& a, const Atom& b) noexcept {
  if (&a == &b) return 0;
  if (a.kind != b.kind) return compare_numbers(a.kind, b.kind);
  if (a.kind == AtomKind::kSymbol) return a.name.compare(b.name);
  for (size_t i = 0; i < std::min(a.operands.size(), b.operands.size()); ++i) {
    if (const int order = compare(a.operands[i], b.operands[i])) return order;
  }
  return compare_numbers(a.operands.size(), b.operands.size());
}

int compare(const Factors& a, const Factors& b) noexcept {
  if (a.size() != b.size()) return compare_numbers(b.size(), a.size());
  for (size_t i = 0; i < a.size(); ++i) {
    if (const int order = compare(*a[i], *b[i])) return order;
  }
  return 0;
}

int compare(const Expr& a, const Expr& b) noexcept {
  const auto left = ExprAccess::terms(a);
  const auto right = ExprAccess::terms(b);
  if (left.size() != right.size()) return compare_numbers(left.size(), right.size());
  for (size_t i = 0; left.data() != right.data() && i < left.size(); ++i) {
    if (const int order = compare(left[i].factors, right[i].factors)) return order;
    if (const int order = compare_numbers(left[i].coefficient, right[i].coefficient)) return order;
  }
  return compare_numbers(ExprAccess::offset(a), ExprAccess::offset(b));
}

}  // namespace detail

using detail::Atom;
using detail::AtomKind;
using detail::Term;

Expr ExprAccess::sum(std::vector<Term> terms, int64_t offset) {
  WorkLimit::charge(terms.size());
  std::ranges::sort(terms, [](const Term& a, const Term& b) {
    return detail::compare(a.factors, b.factors) < 0;
  });
  std::vector<Term> merged;
  merged.reserve(terms.size());
  for (Term& term : terms) {
    int64_t* total = nullptr;
    if (term.factors.empty()) {
      total = &offset;
    } else if (!merged.empty() && detail::compare(merged.back().factors, term.factors) == 0) {
      total = &merged.back().coefficient;
    }
    if (!total) {
      merged.push_back(std::move(term));
    } else if (__builtin_add_overflow(*total, term.coefficient, total)) {
      return {};
    }
  }
  std::erase_if(merged, [](const Term& term) { return term.coefficient == 0; });
  Expr result(offset);
  if (merged.empty()) return result;

  // So that every coefficient can be negated.
  const auto is_extreme = [](const Term& term) { return term.coefficient == kNoLowerBound; };
  const detail::Summary summary = detail::summarize(merged);
  WorkLimit::charge(summary.size);
  if (summary.size > limits::kMaxExpressionSize || std::ranges::any_of(merged, is_extreme))
    return {};
  result.terms_ = std::make_shared<const detail::Terms>(detail::Terms{std::move(merged), summary});
  return result;
}

Expr ExprAccess::term(int64_t coefficient, detail::Factors factors) {
  if (factors.empty()) return coefficient;
  std::vector<Term> terms;
  terms.push_back({coefficient, std::move(factors)});
  return sum(std::move(terms));
}

Expr ExprAccess::atom(AtomKind kind, std::vector<Expr> operands, std::string name) {
  detail::Summary cached{.hash = hash_bytes(to_bytes(name), static_cast<uint64_t>(kind)),
                         .size = 1,
                         .is_resolved = !name.starts_with('?'),
                         .bounds = {0, kNoUpperBound}};
  if (operands.empty()) cached.symbol_bits = uint64_t{1} << (cached.hash % 64);
  for (const Expr& operand : operands) {
    if (operand.is_unknown()) return {};
    if (operand.terms_) cached.symbol_bits |= operand.terms_->summary.symbol_bits;
    cached.hash = hash_combine(cached.hash, operand.hash());
    cached.size += operand.terms_ ? operand.terms_->summary.size : 1;
    cached.is_resolved &= operand.is_resolved();
    cached.bounds = &operand == operands.data()
                        ? operand.bounds()
                        : combine_bounds(kind, cached.bounds, operand.bounds());
  }
  return term(
      1, {std::make_shared<const Atom>(Atom{kind, std::move(name), std::move(operands), cached})});
}

int64_t common_divisor(const Expr& expr) noexcept {
  int64_t divisor = 0;
  for (const Term& term : ExprAccess::terms(expr)) divisor = std::gcd(divisor, term.coefficient);
  return divisor;
}

Expr cofactor(const Term& term, size_t index) {
  detail::Factors others = term.factors;
  others.erase(others.begin() + static_cast<std::ptrdiff_t>(index));
  return ExprAccess::term(term.coefficient, std::move(others));
}

Expr without_term(const Expr& expr, size_t index) {
  const auto terms = ExprAccess::terms(expr);
  std::vector<Term> others(terms.begin(), terms.end());
  others.erase(others.begin() + static_cast<std::ptrdiff_t>(index));
  return ExprAccess::sum(std::move(others), ExprAccess::offset(expr));
}

Expr map_atoms(const Expr& expr, const std::function<std::optional<Expr>(const Atom&)>& replace) {
  std::vector<Term> untouched;
  std::optional<Expr> touched;
  for (const Term& term : ExprAccess::terms(expr)) {
    Term kept{term.coefficient, {}};
    Expr replaced = 1;
    for (const detail::AtomPtr& atom : term.factors) {
      if (const std::optional<Expr> replacement = replace(*atom)) {
        replaced = replaced * *replacement;
      } else {
        kept.factors.push_back(atom);
      }
    }
    if (kept.factors.size() == term.factors.size()) {
      untouched.push_back(std::move(kept));
    } else {
      touched = touched.value_or(0) +
                replaced * ExprAccess::term(kept.coefficient, std::move(kept.factors));
    }
  }
  if (!touched) return expr;
  return *touched + ExprAccess::sum(std::move(untouched), ExprAccess::offset(expr));
}

Expr rebuild_atom(AtomKind kind, const std::vector<Expr>& operands) {
  if (kind == AtomKind::kQuotient) return floor_div(operands[0], operands[1]);
  return std::accumulate(operands.begin() + 1, operands.end(), operands[0],
                         kind == AtomKind::kMin ? minimum : maximum);
}

}  // namespace onnxkit
