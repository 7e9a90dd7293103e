#include "onnxkit/symbolic/expr.h"

#include <algorithm>
#include <iterator>

#include "onnxkit/support/limits.h"
#include "support/hash.h"
#include "symbolic/intervals.h"
#include "symbolic/terms.h"

namespace onnxkit {
namespace {

void collect_symbols(const Expr& expr, std::vector<std::string>& names) {
  for (const detail::Term& term : ExprAccess::terms(expr)) {
    for (const detail::AtomPtr& atom : term.factors) {
      if (atom->kind == detail::AtomKind::kSymbol) names.push_back(atom->name);
      for (const Expr& operand : atom->operands) collect_symbols(operand, names);
    }
  }
}

std::vector<detail::Term> terms_with_offset(const Expr& expr) {
  const auto terms = ExprAccess::terms(expr);
  std::vector<detail::Term> all(terms.begin(), terms.end());
  if (ExprAccess::offset(expr) != 0) all.push_back({ExprAccess::offset(expr), {}});
  return all;
}

}  // namespace

Expr Expr::symbol(std::string_view name) {
  if (name.empty()) return {};
  return ExprAccess::atom(detail::AtomKind::kSymbol, {}, std::string(name));
}

std::string_view Expr::name() const noexcept {
  if (!terms_ || offset_ != 0 || terms_->list.size() != 1) return {};
  const detail::Term& term = terms_->list.front();
  if (term.coefficient != 1 || term.factors.size() != 1) return {};
  return term.factors.front()->name;
}

bool Expr::is_resolved() const noexcept { return terms_ ? terms_->summary.is_resolved : is_known_; }

std::vector<std::string> Expr::symbols() const {
  std::vector<std::string> names;
  collect_symbols(*this, names);
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

Bounds Expr::bounds() const {
  if (!is_known_) return {};
  const Bounds offset{offset_, offset_};
  return terms_ ? add_bounds(terms_->summary.bounds, offset) : offset;
}

Expr Expr::substitute(const std::function<std::optional<Expr>(std::string_view)>& replace) const {
  return map_atoms(*this, [&](const detail::Atom& atom) -> std::optional<Expr> {
    if (atom.kind == detail::AtomKind::kSymbol) return replace(atom.name);
    std::vector<Expr> operands;
    operands.reserve(atom.operands.size());
    for (const Expr& operand : atom.operands) operands.push_back(operand.substitute(replace));
    if (operands == atom.operands) return std::nullopt;
    return rebuild_atom(atom.kind, operands);
  });
}

std::optional<int64_t> Expr::evaluate(
    const std::map<std::string, int64_t, std::less<>>& sizes) const {
  const auto look_up = [&](std::string_view name) {
    const auto found = sizes.find(name);
    return found == sizes.end() ? Expr() : Expr(found->second);
  };
  return substitute(look_up).number();
}

size_t Expr::hash() const noexcept {
  return hash_combine(terms_ ? terms_->summary.hash : uint64_t{is_known_},
                      static_cast<uint64_t>(offset_) * 2);
}

bool Expr::have_equal_terms(const Expr& a, const Expr& b) noexcept {
  return a.terms_ && b.terms_ && a.terms_->summary.hash == b.terms_->summary.hash &&
         detail::compare(a, b) == 0;
}

Expr operator+(const Expr& a, const Expr& b) {
  int64_t offset = 0;
  if (a.is_unknown() || b.is_unknown() ||
      __builtin_add_overflow(ExprAccess::offset(a), ExprAccess::offset(b), &offset)) {
    return {};
  }
  if (b.is_number()) return ExprAccess::with_offset(a, offset);
  if (a.is_number()) return ExprAccess::with_offset(b, offset);
  std::vector<detail::Term> terms;
  terms.reserve(ExprAccess::terms(a).size() + ExprAccess::terms(b).size());
  std::ranges::copy(ExprAccess::terms(a), std::back_inserter(terms));
  std::ranges::copy(ExprAccess::terms(b), std::back_inserter(terms));
  return ExprAccess::sum(std::move(terms), offset);
}

Expr operator-(const Expr& a) { return a * -1; }

Expr operator-(const Expr& a, const Expr& b) { return a == b ? 0 : a + -b; }

Expr operator*(const Expr& a, const Expr& b) {
  if (a.is_unknown() || b.is_unknown()) return {};
  int64_t coefficient = 0;
  if (a.is_number() && b.is_number()) {
    return __builtin_mul_overflow(*a.number(), *b.number(), &coefficient) ? Expr() : coefficient;
  }
  if (a == 1) return b;
  if (b == 1) return a;

  const std::vector<detail::Term> left = terms_with_offset(a);
  const std::vector<detail::Term> right = terms_with_offset(b);
  if (left.size() * right.size() > 2 * limits::kMaxExpressionSize) return {};
  std::vector<detail::Term> products;
  products.reserve(left.size() * right.size());
  for (const detail::Term& x : left) {
    for (const detail::Term& y : right) {
      if (__builtin_mul_overflow(x.coefficient, y.coefficient, &coefficient)) return {};
      detail::Factors factors(x.factors.size() + y.factors.size());
      std::ranges::merge(x.factors, y.factors, factors.begin(),
                         [](const auto& p, const auto& q) { return detail::compare(*p, *q) < 0; });
      products.push_back({coefficient, std::move(factors)});
    }
  }
  return ExprAccess::sum(std::move(products));
}

}  // namespace onnxkit
