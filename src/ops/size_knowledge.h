#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "onnxkit/ir/node.h"
#include "onnxkit/symbolic/expr.h"
#include "support/hash_map.h"
#include "symbolic/constraints.h"

namespace onnxkit::detail {

/// What one run of inference knows about sizes: its symbols, and the conditions that they meet.
class SizeKnowledge {
 public:
  struct Condition {
    std::string text;
    const Node* node;
    bool is_assumed;
  };

  /// A point to go back to.
  struct Mark {
    size_t constraints;
    size_t broadcasts;
    size_t symbols;
    size_t conditions;
    size_t fresh_names;
  };

  /// Without `may_assume`, every result holds at every size below 2^31 at which the model runs.
  explicit SizeKnowledge(bool may_assume) : may_assume_(may_assume) {}

  bool may_assume() const noexcept { return may_assume_; }

  /// The node that new conditions are recorded for.
  void set_node(const Node* node) noexcept { node_ = node; }

  // --- Symbols. ---

  /// A size that the model names.
  Expr named_size(std::string_view name);
  /// A size that is declared for the output of an unknown operator, which may be an expression.
  Expr declared_size(std::string_view text);
  Expr nameless_size();
  /// It takes the name that the node's outputs declare, if that is free.
  Expr fresh_size(std::string_view hint);
  /// Keeps fresh_size() from giving the name to another value's size.
  void reserve_name(std::string_view name) { reserved_.emplace(name); }
  /// Whether it has a symbol that was made after `mark`.
  bool is_newer(const Expr& expr, const Mark& mark) const;

  // --- Conditions. A requirement throws ShapeError if it cannot hold. ---

  const Constraints& constraints() const noexcept { return constraints_; }
  Expr simplify(const Expr& expr) const { return constraints_.simplify(expr); }
  bool proves_at_least(const Expr& a, const Expr& least) const {
    return constraints_.proves_at_least(a, least);
  }

  Expr require_equal(const Expr& a, const Expr& b, std::string_view what);
  void require_at_least(const Expr& a, const Expr& least, std::string_view what);
  /// `quotient` is `a` divided by `divisor` and rounded down.
  void require_multiple(const Expr& a, const Expr& divisor, const Expr& quotient);
  Expr broadcast(const Expr& a, const Expr& b);
  /// For what goes without saying, such as that a dimension is not negative.
  void note_at_least(const Expr& a, const Expr& least) { constraints_.add_at_least(a, least); }
  /// Records a requirement that nothing can be learned from.
  void record(std::string text, bool is_assumed = false);

  /// Sets what tells whether the model is sure to fail when the size of that name is 0.
  void set_zero_test(std::function<bool(std::string_view)> test) { zero_test_ = std::move(test); }
  /// proves_at_least(), after asking that test about the sizes involved if need be.
  bool finds_at_least(const Expr& a, const Expr& least);

  /// These return whether the claim is now known.
  bool assume_at_least(const Expr& a, const Expr& least);
  /// That the magnitude is at most `limit`. It teaches nothing, so it is for limits far beyond real
  /// sizes.
  bool assume_within(const Expr& expr, int64_t limit);

  const std::vector<Condition>& conditions() const noexcept { return conditions_; }
  const std::vector<std::string>& fresh_names() const noexcept { return fresh_names_; }

  // --- Scopes. ---

  Mark mark() const noexcept;
  /// Forgets what was learned, on leaving a subgraph that may not run.
  void leave(const Mark& mark);
  /// Also forgets the conditions and the symbols, after a trial run.
  void undo(const Mark& mark);

 private:
  Expr add_symbol(std::string name);
  bool can_stretch(const Expr& size, const Expr& to) const;
  bool spells(const Expr& symbol, const Expr& expr) const;
  Expr broadcast_either_way(const Expr& a, const Expr& b);

  bool may_assume_;
  std::function<bool(std::string_view)> zero_test_;
  const Node* node_ = nullptr;
  Constraints constraints_;
  // These three keep the order of insertion, since only their last entries are ever removed.
  HashMap<std::string, Expr> symbols_;
  HashMap<Expr, std::vector<Expr>> broadcast_operands_;
  HashSet<std::string> condition_texts_;
  HashSet<std::string> reserved_;
  std::vector<Condition> conditions_;
  std::vector<std::string> fresh_names_;
};

}  // namespace onnxkit::detail
