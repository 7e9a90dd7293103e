#include "symbolic/constraints.h"

#include <algorithm>

#include "symbolic/intervals.h"
#include "symbolic/work_limit.h"

namespace onnxkit {
namespace {

// Of replacements that lead to others, and of minima inside minima.
constexpr size_t kLongestChain = 32;

// "a - b + 3 >= 0" reads better as "b <= a + 3".
std::string inequality_text(const Expr& expr) {
  std::vector<detail::Term> positive;
  for (const detail::Term& term : ExprAccess::terms(expr)) {
    if (term.coefficient > 0) positive.push_back(term);
  }
  const Expr larger = ExprAccess::sum(std::move(positive));
  if ((larger - expr).is_number()) return to_string(larger) + " >= " + to_string(larger - expr);
  const Expr with_offset = larger + ExprAccess::offset(expr);
  return to_string(with_offset - expr) + " <= " + to_string(with_offset);
}

std::string join_with_and(const std::vector<std::string>& parts) {
  std::string text;
  for (const std::string& part : parts) text += (text.empty() ? "" : " and ") + part;
  return text;
}

}  // namespace

bool Constraints::proves_at_least(const Expr& a, const Expr& least) const {
  if (a.is_unknown() || least.is_unknown()) return false;
  if (a.is_number() && least.is_number()) return *a.number() >= *least.number();
  if (const auto found = proven_.find({a, least}); found != proven_.end()) return found->second;
  const bool holds = Prover(premises_).proves_at_least(simplify(a), simplify(least));
  if (holds || !WorkLimit::is_spent()) proven_.emplace(std::pair(a, least), holds);
  return holds;
}

bool Constraints::proves_different(const Expr& a, const Expr& b) const {
  const Expr difference = simplify(a) - simplify(b);
  if (difference.is_unknown()) return false;
  if (difference.is_number()) return difference != 0;
  return ExprAccess::offset(difference) % common_divisor(difference) != 0 ||
         proves_at_least(difference, 1) || proves_at_least(-1, difference);
}

Bounds Constraints::bounds(const Expr& expr) const {
  return Prover(premises_).bounds(simplify(expr));
}

Expr Constraints::simplify(const Expr& expr) const {
  if (undo_.empty() || expr.is_unknown() || expr.is_number()) return expr;
  if (const auto found = simplified_.find(expr); found != simplified_.end()) return found->second;
  if (WorkLimit::is_spent()) return expr;
  const WorkLimit limit;
  Expr result = simplify(expr, 0);
  simplified_.emplace(expr, result);
  return result;
}

Expr Constraints::simplify(const Expr& expr, size_t depth) const {
  if (expr.is_number() || depth > kLongestChain || WorkLimit::is_spent()) return expr;
  WorkLimit::charge(ExprAccess::terms(expr).size());
  Expr result = map_atoms(expr, [&](const detail::Atom& atom) { return simplify(atom, depth); });
  if (result.is_unknown()) return expr;
  const auto found = result.name().empty() ? replacements_.find(result) : replacements_.end();
  return found == replacements_.end() ? result : found->second;
}

std::optional<Expr> Constraints::simplify(const detail::Atom& atom, size_t depth) const {
  if (atom.kind == detail::AtomKind::kSymbol) {
    if (replacements_.empty()) return std::nullopt;
    const auto found = replacements_.find(Expr::symbol(atom.name));
    if (found == replacements_.end()) return std::nullopt;
    return simplify(found->second, depth + 1);
  }
  std::vector<Expr> operands;
  operands.reserve(atom.operands.size());
  for (const Expr& operand : atom.operands) operands.push_back(simplify(operand, depth + 1));
  for (size_t i = 0; atom.kind != detail::AtomKind::kQuotient && i < operands.size();) {
    const auto makes_needless = [&](const Expr& other) {
      if (&other == &operands[i]) return false;
      return atom.kind == detail::AtomKind::kMin
                 ? Prover(premises_).proves_at_least(operands[i], other)
                 : Prover(premises_).proves_at_least(other, operands[i]);
    };
    if (std::ranges::any_of(operands, makes_needless)) {
      operands.erase(operands.begin() + static_cast<std::ptrdiff_t>(i));
    } else {
      ++i;
    }
  }
  if (operands == atom.operands) return std::nullopt;
  return rebuild_atom(atom.kind, operands);
}

std::string Constraints::add_at_least(const Expr& a, const Expr& least) {
  const WorkLimit limit(WorkLimit::kPerList);
  std::vector<std::string> news;
  add_nonnegative(a - least, news, 0);
  return join_with_and(news);
}

std::string Constraints::add_equal(const Expr& a, const Expr& b) {
  const WorkLimit limit(WorkLimit::kPerList);
  const Expr left = simplify(a);
  const Expr right = simplify(b);
  const Expr zero = left - right;
  if (zero.is_unknown() || zero == 0) return {};
  std::string text = left.is_number() ? to_string(right) + " == " + to_string(left)
                                      : to_string(left) + " == " + to_string(right);
  if (solve(zero, right)) return text;

  const bool is_one_sided = proves_at_least(zero, 0) || proves_at_least(0, zero);
  std::vector<std::string> news;
  add_nonnegative(zero, news, 0);
  add_nonnegative(-zero, news, 0);
  Expr simpler = simplify(left);
  Expr other = simplify(right);
  if (simpler == other) return is_one_sided ? join_with_and(news) : text;

  const auto cost = [](const Expr& expr) {
    return std::pair(!expr.is_resolved(), expr.is_number() ? 0 : ExprAccess::summary(expr)->size);
  };
  if (cost(other) < cost(simpler)) std::swap(simpler, other);
  if (!other.is_number() && other.name().empty()) replace(other, simpler);
  return text;
}

// Solves for a symbol that the equation has just once, and in a term of its own.
bool Constraints::solve(const Expr& zero, const Expr& preferred) {
  std::optional<std::pair<Expr, Expr>> best;
  int best_merit = -1;
  const auto terms = ExprAccess::terms(zero);
  for (size_t i = 0; i < terms.size(); ++i) {
    const Expr symbol = ExprAccess::term(1, terms[i].factors);
    if (symbol.name().empty() || WorkLimit::is_spent()) continue;
    const auto solution = exact_div(-without_term(zero, i), terms[i].coefficient);
    if (!solution || std::ranges::count(solution->symbols(), symbol.name()) > 0) continue;
    if (symbol.is_resolved() && !(solution->is_resolved() && solution->bounds().lower >= 0))
      continue;
    const int merit = (symbol.is_resolved() ? 0 : 2) + (symbol == preferred ? 1 : 0);
    if (merit > best_merit) {
      best = {symbol, *solution};
      best_merit = merit;
    }
  }
  if (!best) return false;

  const auto& [symbol, solution] = *best;
  const Bounds old = bounds(symbol);
  replace(symbol, solution);
  add_at_least(solution, old.lower);
  if (old.upper != kNoUpperBound) add_at_least(old.upper, solution);
  return true;
}

void Constraints::add_nonnegative(const Expr& unsimplified, std::vector<std::string>& news,
                                  size_t depth) {
  const Expr expr = simplify(unsimplified);
  if (expr.is_unknown() || expr.is_number() || depth > kLongestChain || proves_at_least(expr, 0)) {
    return;
  }
  const auto terms = ExprAccess::terms(expr);
  const int64_t offset = ExprAccess::offset(expr);
  if (const int64_t divisor = common_divisor(expr); divisor > 1) {
    add_nonnegative(floor_div(expr, divisor), news, depth + 1);
    return;
  }

  for (size_t i = 0; i < terms.size(); ++i) {
    if (terms[i].factors.size() != 1) continue;
    const detail::Atom& atom = *terms[i].factors.front();
    const int64_t weight = terms[i].coefficient;
    const Expr rest = without_term(expr, i);
    if (WorkLimit::is_spent()) break;
    if (atom.kind == (weight > 0 ? detail::AtomKind::kMin : detail::AtomKind::kMax)) {
      // Each further minimum would multiply the work, so those are kept whole.
      for (const Expr& operand : atom.operands) {
        add_nonnegative(rest + operand * weight, news, depth + kLongestChain / 3);
      }
      return;
    }
    if (atom.kind == detail::AtomKind::kQuotient && atom.operands[1].is_number() &&
        rest.is_number() && std::abs(weight) == 1) {
      const Expr& divisor = atom.operands[1];
      const Expr slack = weight > 0 ? 0 : divisor - 1;
      add_nonnegative(atom.operands[0] * weight + rest * divisor + slack, news, depth + 1);
      return;
    }
  }

  news.push_back(inequality_text(expr));
  if (terms.size() == 1 && offset != kNoLowerBound) {
    const detail::Factors& factors = terms.front().factors;
    const bool is_upper = terms.front().coefficient < 0;
    if (factors.size() == 1 && factors.front()->kind == detail::AtomKind::kSymbol) {
      tighten(factors.front()->name, is_upper ? Bounds{0, offset} : Bounds{-offset, kNoUpperBound});
      return;
    }
    // No factor of a positive product is 0.
    for (size_t i = 0; !is_upper && offset < 0 && factors.size() > 1 && i < factors.size(); ++i) {
      const Expr factor = ExprAccess::term(1, {factors[i]});
      if (proves_at_least(factor, 0)) add_at_least(factor, 1);
    }
    if (proves_at_least(expr, 0)) return;
  }
  premises_.inequalities.push_back(expr);
  record([this] { premises_.inequalities.pop_back(); });
}

void Constraints::tighten(const std::string& name, Bounds bounds) {
  Bounds& known = premises_.symbol_bounds.try_emplace(name, Bounds{0, kNoUpperBound}).first->second;
  record([this, name, old = known] { premises_.symbol_bounds[name] = old; });
  known = {std::max(known.lower, bounds.lower), std::min(known.upper, bounds.upper)};
  if (known.lower == known.upper) replace(Expr::symbol(name), known.lower);
}

void Constraints::replace(const Expr& from, const Expr& to) {
  if (replacements_.emplace(from, to).second) record([this, from] { replacements_.erase(from); });
}

void Constraints::forget_answers() {
  if (!simplified_.empty()) simplified_ = {};
  if (!proven_.empty()) proven_ = {};
}

void Constraints::record(std::function<void()> undo) {
  undo_.push_back(std::move(undo));
  forget_answers();
}

void Constraints::truncate(size_t size) {
  if (undo_.size() > size) forget_answers();
  for (; undo_.size() > size; undo_.pop_back()) undo_.back()();
}

}  // namespace onnxkit
