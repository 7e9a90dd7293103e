#include <algorithm>
#include <cstdlib>

#include "onnxkit/symbolic/expr.h"
#include "symbolic/terms.h"

namespace onnxkit {
namespace {

// One summand: a coefficient times factors, which are text already.
struct Summand {
  int64_t coefficient;
  std::vector<std::string> factors;
  // Whether its one factor is a quotient or a remainder, which needs parentheses beside `*`.
  bool is_division = false;
};

std::string print_sum(const Expr& expr);

std::string print_name(std::string_view name) {
  if (is_identifier(name)) return std::string(name);
  std::string text = "`";
  for (const char c : name) text.append(c == '`' ? 2 : 1, c);
  return text + '`';
}

std::string print_operand(const Expr& expr) {
  const auto terms = ExprAccess::terms(expr);
  const bool is_one_atom = terms.size() == 1 && ExprAccess::offset(expr) == 0 &&
                           terms[0].coefficient == 1 && terms[0].factors.size() == 1 &&
                           terms[0].factors[0]->kind != detail::AtomKind::kQuotient;
  const bool is_plain = is_one_atom || expr.number().value_or(-1) >= 0;
  return is_plain ? print_sum(expr) : '(' + print_sum(expr) + ')';
}

std::string print_atom(const detail::Atom& atom) {
  if (atom.kind == detail::AtomKind::kSymbol) return print_name(atom.name);
  if (atom.kind == detail::AtomKind::kQuotient) {
    return print_operand(atom.operands[0]) + "//" + print_operand(atom.operands[1]);
  }
  std::string text = atom.kind == detail::AtomKind::kMin ? "min(" : "max(";
  for (const Expr& operand : atom.operands) {
    if (&operand != atom.operands.data()) text += ", ";
    text += print_sum(operand);
  }
  return text + ')';
}

// Takes k*(a - b*(a//b)) out of `expr`, if that leaves fewer terms than taking the quotient alone.
std::optional<Summand> extract_remainder(Expr& expr) {
  for (const detail::Term& term : ExprAccess::terms(expr)) {
    for (size_t i = 0; i < term.factors.size(); ++i) {
      if (term.factors[i]->kind != detail::AtomKind::kQuotient) continue;
      const Expr& a = term.factors[i]->operands[0];
      const Expr& b = term.factors[i]->operands[1];
      const auto times = exact_div(-cofactor(term, i), b).value_or(Expr()).number();
      if (!times) continue;
      Expr rest = expr - (a - b * ExprAccess::term(1, {term.factors[i]})) * *times;
      if (rest.is_unknown() ||
          ExprAccess::terms(rest).size() + 1 >= ExprAccess::terms(expr).size()) {
        continue;
      }
      Summand remainder{*times, {print_operand(a) + " % " + print_operand(b)}, true};
      expr = std::move(rest);
      return remainder;
    }
  }
  return std::nullopt;
}

Summand summand_of(const detail::Term& term) {
  Summand summand{term.coefficient, {}};
  for (const detail::AtomPtr& atom : term.factors) {
    const bool is_quotient = atom->kind == detail::AtomKind::kQuotient;
    summand.is_division = is_quotient && term.factors.size() == 1;
    const bool wraps = is_quotient && !summand.is_division;
    summand.factors.push_back(wraps ? '(' + print_atom(*atom) + ')' : print_atom(*atom));
  }
  return summand;
}

void append_summand(std::string& text, const Summand& summand) {
  const bool is_negative = summand.coefficient < 0;
  const bool has_prefix_minus = is_negative && text.empty();
  if (!text.empty()) text += is_negative ? " - " : " + ";
  if (has_prefix_minus) text += '-';
  std::string body = std::to_string(summand.coefficient).substr(is_negative ? 1 : 0);
  if (body == "1" && !summand.factors.empty()) body.clear();
  const bool wraps = summand.is_division && (has_prefix_minus || !body.empty());
  for (const std::string& factor : summand.factors) {
    if (!body.empty()) body += '*';
    body += wraps ? '(' + factor + ')' : factor;
  }
  text += body;
}

std::string print_sum(const Expr& expr) {
  Expr rest = expr;
  std::vector<Summand> remainders;
  while (std::optional<Summand> remainder = extract_remainder(rest)) {
    remainders.push_back(std::move(*remainder));
  }
  std::vector<Summand> summands;
  for (const detail::Term& term : ExprAccess::terms(rest)) summands.push_back(summand_of(term));
  summands.insert(summands.end(), remainders.begin(), remainders.end());
  if (ExprAccess::offset(rest) != 0 || summands.empty()) {
    summands.push_back({ExprAccess::offset(rest), {}});
  }
  std::ranges::stable_partition(summands, [](const Summand& s) { return s.coefficient > 0; });
  std::string text;
  for (const Summand& summand : summands) append_summand(text, summand);
  return text;
}

}  // namespace

bool is_identifier(std::string_view name) noexcept {
  const auto is_letter = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
  };
  const auto continues = [&](char c) { return is_letter(c) || (c >= '0' && c <= '9') || c == '.'; };
  return !name.empty() && is_letter(name.front()) && std::ranges::all_of(name, continues);
}

std::string to_string(const Expr& expr) {
  if (expr.is_unknown()) return "?";
  return expr.name().empty() ? print_sum(expr) : std::string(expr.name());
}

}  // namespace onnxkit
