#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "onnxkit/symbolic/expr.h"
#include "support/hash_map.h"
#include "symbolic/prover.h"

namespace onnxkit {

/// Equations and inequalities that are taken to hold, and what follows from them.
class Constraints {
 public:
  bool proves_at_least(const Expr& a, const Expr& least) const;
  /// Whether the two differ at all sizes.
  bool proves_different(const Expr& a, const Expr& b) const;
  Bounds bounds(const Expr& expr) const;

  /// An equal expression, without the symbols that were solved for and the choices that are
  /// settled.
  Expr simplify(const Expr& expr) const;

  /// These return what is new, in the simplest words, such as "seq <= 512"; empty if nothing is.
  std::string add_at_least(const Expr& a, const Expr& least);
  /// Of two symbols, `b` gives way to `a`, unless only `b` has a name.
  std::string add_equal(const Expr& a, const Expr& b);

  /// Grows with each addition.
  size_t size() const noexcept { return undo_.size(); }
  /// Forgets all that was added since size() returned `size`.
  void truncate(size_t size);

 private:
  void add_nonnegative(const Expr& expr, std::vector<std::string>& news, size_t depth);
  void tighten(const std::string& name, Bounds bounds);
  void replace(const Expr& from, const Expr& to);
  bool solve(const Expr& zero, const Expr& preferred);
  Expr simplify(const Expr& expr, size_t depth) const;
  std::optional<Expr> simplify(const detail::Atom& atom, size_t depth) const;
  void record(std::function<void()> undo);
  void forget_answers();

  struct PairHash {
    size_t operator()(const std::pair<Expr, Expr>& pair) const noexcept {
      return pair.first.hash() * 31 + pair.second.hash();
    }
  };

  Premises premises_;
  HashMap<Expr, Expr> replacements_;
  std::vector<std::function<void()>> undo_;
  // Each layer of a model asks the same again.
  mutable HashMap<Expr, Expr> simplified_;
  mutable HashMap<std::pair<Expr, Expr>, bool, PairHash> proven_;
};

}  // namespace onnxkit
