#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "onnxkit/symbolic/expr.h"
#include "support/hash_map.h"
#include "symbolic/terms.h"

namespace onnxkit {

/// What holds beyond each symbol being at least 0.
struct Premises {
  HashMap<std::string, Bounds> symbol_bounds;
  /// Each is at least 0.
  std::vector<Expr> inequalities;
};

/// Compares expressions. Each question gets a fixed amount of work, so a "no" may mean either that
/// the claim is false or that it is too hard.
class Prover {
 public:
  Prover() = default;
  explicit Prover(const Premises& premises) : premises_(&premises) {}

  /// Tighter than Expr::bounds(), because it sees that `h` and `h//2` move together.
  Bounds bounds(const Expr& expr);
  bool proves_at_least(const Expr& a, const Expr& least);

 private:
  Bounds interval(const Expr& expr) const;
  Bounds interval(const detail::Atom& atom) const;
  int64_t lower_bound(const Expr& expr, int64_t enough);
  int64_t through_atom(const Expr& expr, size_t term_index, size_t factor_index, int64_t enough);
  int64_t from_least_sizes(const Expr& expr) const;

  const Premises* premises_ = nullptr;
  int steps_left_ = 0;
};

}  // namespace onnxkit
