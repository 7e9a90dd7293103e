#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "onnxkit/symbolic/expr.h"

// The normal form. An expression is a polynomial with whole coefficients, whose variables are
// atoms: symbols, and the quotients, minima and maxima that could not be worked out.

namespace onnxkit {
namespace detail {

enum class AtomKind : uint8_t { kSymbol, kQuotient, kMin, kMax };

/// What is cached for a part of an expression.
struct Summary {
  uint64_t hash = 0;
  size_t size = 0;
  /// A bit for each symbol, by its hash. Parts without a common bit have no common symbol.
  uint64_t symbol_bits = 0;
  bool is_resolved = true;
  Bounds bounds;
};

struct Atom {
  AtomKind kind;
  std::string name;
  /// The dividend and the divisor; or two or more, sorted.
  std::vector<Expr> operands;
  Summary summary;
};

using AtomPtr = std::shared_ptr<const Atom>;
/// A product of atoms, sorted.
using Factors = std::vector<AtomPtr>;

struct Term {
  int64_t coefficient;
  Factors factors;
};

/// At least one term. Higher degrees come first, and no two have the same factors.
struct Terms {
  std::vector<Term> list;
  Summary summary;
};

/// Total orders, which depend on the structure alone.
int compare(const Atom& a, const Atom& b) noexcept;
int compare(const Factors& a, const Factors& b) noexcept;
int compare(const Expr& a, const Expr& b) noexcept;

}  // namespace detail

struct ExprAccess {
  static std::span<const detail::Term> terms(const Expr& expr) noexcept {
    return expr.terms_ ? std::span(expr.terms_->list) : std::span<const detail::Term>();
  }
  static int64_t offset(const Expr& expr) noexcept { return expr.offset_; }
  static Expr with_offset(Expr expr, int64_t offset) noexcept {
    expr.offset_ = offset;
    return expr;
  }
  static const detail::Summary* summary(const Expr& expr) noexcept {
    return expr.terms_ ? &expr.terms_->summary : nullptr;
  }

  /// From terms in any order. A term without factors is a number.
  static Expr sum(std::vector<detail::Term> terms, int64_t offset = 0);
  static Expr term(int64_t coefficient, detail::Factors factors);
  /// An atom as it is given, without any simplification.
  static Expr atom(detail::AtomKind kind, std::vector<Expr> operands, std::string name = {});
};

/// The greatest common divisor of the coefficients, without the offset; 0 for a number.
int64_t common_divisor(const Expr& expr) noexcept;

/// `term` without its factor number `index`.
Expr cofactor(const detail::Term& term, size_t index);

/// `expr` without its term number `index`.
Expr without_term(const Expr& expr, size_t index);

/// The expression with `replace(atom)` for each atom of its terms, or itself if that always gives
/// nothing. It does not look inside the atoms.
Expr map_atoms(const Expr& expr,
               const std::function<std::optional<Expr>(const detail::Atom&)>& replace);

/// What an atom of this kind becomes with these operands.
Expr rebuild_atom(detail::AtomKind kind, const std::vector<Expr>& operands);

/// Whether it can stand in an expression's text without quotes.
bool is_identifier(std::string_view name) noexcept;

}  // namespace onnxkit
