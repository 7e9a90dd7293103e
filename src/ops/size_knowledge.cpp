#include "ops/size_knowledge.h"

#include <algorithm>
#include <limits>

#include "onnxkit/ops/call.h"
#include "support/strings.h"
#include "symbolic/terms.h"

namespace onnxkit::detail {
namespace {

constexpr size_t kMostBroadcastOperands = 6;

std::string shown(const Expr& expr) { return expr.is_resolved() ? escape(to_string(expr)) : "?"; }

std::optional<Expr> try_to_parse(std::string_view text) {
  try {
    return Expr::parse(text);
  } catch (const FormatError&) {
    return std::nullopt;  // Then it is only a name.
  }
}

template <typename Table>
void keep_first(Table& table, size_t count) {
  while (table.size() > count) table.erase(table.end() - 1);
}

}  // namespace

Expr SizeKnowledge::add_symbol(std::string name) {
  const auto [entry, is_new] = symbols_.try_emplace(std::move(name));
  if (is_new) entry->second = Expr::symbol(entry->first);
  return entry->second;
}

Expr SizeKnowledge::named_size(std::string_view name) {
  return name.starts_with('?') ? nameless_size() : add_symbol(std::string(name));
}

Expr SizeKnowledge::declared_size(std::string_view text) {
  if (std::ranges::count(fresh_names_, text) > 0) return nameless_size();
  if (!is_identifier(text) && !symbols_.contains(std::string(text))) {
    const auto is_known = [&](const std::string& name) {
      return symbols_.contains(name) && !name.starts_with('?');
    };
    const std::optional<Expr> meaning = try_to_parse(text);
    if (meaning && !meaning->is_number() && std::ranges::all_of(meaning->symbols(), is_known)) {
      return *meaning;
    }
  }
  return named_size(text);
}

Expr SizeKnowledge::nameless_size() { return add_symbol('?' + std::to_string(symbols_.size())); }

Expr SizeKnowledge::fresh_size(std::string_view hint) {
  std::string name;
  for (const Value* output : node_ ? node_->outputs() : std::span<Value* const>()) {
    if (!output->shape() || !output->is_graph_output()) continue;
    for (const Dim& dim : output->shape()->dims()) {
      if (name.empty() && is_identifier(dim.name()) &&
          !symbols_.contains(std::string(dim.name()))) {
        name = dim.name();
      }
    }
  }
  const std::string_view base = is_identifier(hint) ? hint : "size";
  for (size_t number = fresh_names_.size(); name.empty(); ++number) {
    name = strformat("{}_{}", base, number);
    if (symbols_.contains(name) || reserved_.contains(name)) name.clear();
  }
  fresh_names_.push_back(name);
  return add_symbol(std::move(name));
}

bool SizeKnowledge::is_newer(const Expr& expr, const Mark& mark) const {
  if (expr.is_number() || symbols_.size() == mark.symbols) return false;
  return std::ranges::any_of(expr.symbols(), [&](const std::string& name) {
    return static_cast<size_t>(symbols_.find(name) - symbols_.begin()) >= mark.symbols;
  });
}

void SizeKnowledge::record(std::string text, bool is_assumed) {
  // A condition on sizes without names would tell the user nothing.
  if (text.empty() || text.find('?') != std::string::npos) return;
  if (condition_texts_.insert(text).second) {
    conditions_.push_back({std::move(text), node_, is_assumed});
  }
}

Expr SizeKnowledge::require_equal(const Expr& a, const Expr& b, std::string_view what) {
  if (a == b || b.is_unknown()) return a;
  if (a.is_unknown()) return b;
  if (constraints_.proves_different(a, b)) {
    throw ShapeError(strformat("{} must be equal, but are {} and {}", what, shown(simplify(a)),
                               shown(simplify(b))));
  }
  record(constraints_.add_equal(a, b));
  const Expr left = simplify(a);
  const Expr right = simplify(b);
  return right.is_number() || (right.is_resolved() && !left.is_resolved()) ? right : left;
}

void SizeKnowledge::require_at_least(const Expr& a, const Expr& least, std::string_view what) {
  if (a.is_unknown() || least.is_unknown() || proves_at_least(a, least)) return;
  if (proves_at_least(least - 1, a)) {
    throw ShapeError(strformat("{} must be at least {}, not {}", what, shown(simplify(least)),
                               shown(simplify(a))));
  }
  record(constraints_.add_at_least(a, least));
}

void SizeKnowledge::require_multiple(const Expr& a, const Expr& divisor, const Expr& quotient) {
  if (constraints_.add_equal(a, quotient * divisor).empty()) return;
  record(strformat("{} is a multiple of {}", to_string(a), to_string(divisor)));
}

bool SizeKnowledge::finds_at_least(const Expr& a, const Expr& least) {
  if (proves_at_least(a, least)) return true;
  if (!zero_test_) return false;
  for (const std::string& name : simplify(a - least).symbols()) {
    const Expr size = Expr::symbol(name);
    if (proves_at_least(size, 1) || !zero_test_(name)) continue;
    note_at_least(size, 1);
    if (proves_at_least(a, least)) return true;
  }
  return false;
}

bool SizeKnowledge::assume_at_least(const Expr& a, const Expr& least) {
  if (finds_at_least(a, least)) return true;
  const Expr doubt = simplify(a - least);
  if (doubt.is_unknown() || proves_at_least(-1, doubt)) return false;
  if (may_assume_) record(constraints_.add_at_least(a, least), true);
  return may_assume_;
}

bool SizeKnowledge::assume_within(const Expr& expr, int64_t limit) {
  if (expr.is_unknown()) return false;
  const Bounds bounds = constraints_.bounds(expr);
  if (bounds.lower >= -limit && bounds.upper <= limit) return true;
  if (bounds.lower > limit || bounds.upper < -limit) return false;
  if (!may_assume_ && limit < std::numeric_limits<int32_t>::max()) return false;
  const Expr simple = simplify(expr);
  if (bounds.upper > limit) record(strformat("{} <= {}", to_string(simple), limit), true);
  if (bounds.lower < -limit) record(strformat("{} <= {}", to_string(-simple), limit), true);
  return true;
}

// Whether `size` can be 1 while `to` is not.
bool SizeKnowledge::can_stretch(const Expr& size, const Expr& to) const {
  if (constraints_.proves_different(size, 1)) return false;
  return !proves_at_least(size, minimum(to, 2)) || !proves_at_least(to, minimum(size, 1));
}

// An input's dimension may be named "past + seq". That says nothing by itself, since exporters
// write such names freely, but a size that comes out as past + seq has the same name.
bool SizeKnowledge::spells(const Expr& symbol, const Expr& expr) const {
  const std::string_view name = symbol.name();
  if (name.empty() || is_identifier(name) || !symbol.is_resolved() || expr.is_number())
    return false;
  const std::optional<Expr> meaning = try_to_parse(name);
  return meaning && simplify(*meaning) == expr;
}

Expr SizeKnowledge::broadcast(const Expr& first, const Expr& second) {
  if (first == second || second == 1) return first;
  if (first == 1) return second;
  Expr a = simplify(first);
  Expr b = simplify(second);
  if (a == b || b == 1) return a;
  if (a == 1) return b;
  if (a.is_unknown()) return constraints_.proves_different(b, 1) ? b : a;
  if (b.is_unknown()) return constraints_.proves_different(a, 1) ? a : b;
  if (may_assume_ && (spells(a, b) || spells(b, a))) {
    constraints_.add_equal(a, b);
    return simplify(a);
  }

  const bool a_stretches = can_stretch(a, b);
  const bool b_stretches = can_stretch(b, a);
  if (a_stretches && b_stretches) return broadcast_either_way(a, b);
  constexpr std::string_view kWhat = "sizes that are broadcast together, unless one is 1,";
  if (!a_stretches && !b_stretches) return require_equal(a, b, kWhat);

  const Expr& result = a_stretches ? b : a;
  const Expr& other = a_stretches ? a : b;
  if (constraints_.proves_different(a, b)) {
    require_equal(other, 1, kWhat);
  } else if (!broadcast_operands_.contains(result)) {
    record(strformat("{} is 1 or {}", to_string(other), to_string(result)));
  }
  return result;
}

// The result is the largest operand, unless one is 0.
Expr SizeKnowledge::broadcast_either_way(const Expr& a, const Expr& b) {
  const auto operands_of = [&](const Expr& size) {
    const auto found = broadcast_operands_.find(size);
    return found == broadcast_operands_.end() ? std::vector{size} : found->second;
  };
  std::vector<Expr> operands = operands_of(a);
  const size_t count_of_a = operands.size();
  const std::vector<Expr> of_b = operands_of(b);
  for (const Expr& operand : of_b) {
    if (std::ranges::count(operands, operand) == 0) operands.push_back(operand);
  }
  if (operands.size() == count_of_a) return a;
  if (operands.size() == of_b.size()) return b;
  if (operands.size() > kMostBroadcastOperands) return {};

  record(strformat("{} == {}, or one of them is 1", to_string(a), to_string(b)));
  Expr largest = operands.front();
  Expr is_filled = 1;
  for (const Expr& operand : operands) {
    largest = maximum(largest, operand);
    is_filled = minimum(is_filled, operand);
  }
  Expr result = simplify(largest * is_filled);
  if (!result.is_unknown()) broadcast_operands_.emplace(result, std::move(operands));
  return result;
}

SizeKnowledge::Mark SizeKnowledge::mark() const noexcept {
  return {constraints_.size(), broadcast_operands_.size(), symbols_.size(), conditions_.size(),
          fresh_names_.size()};
}

void SizeKnowledge::leave(const Mark& mark) {
  constraints_.truncate(mark.constraints);
  keep_first(broadcast_operands_, mark.broadcasts);
}

void SizeKnowledge::undo(const Mark& mark) {
  leave(mark);
  keep_first(symbols_, mark.symbols);
  keep_first(condition_texts_, mark.conditions);
  conditions_.resize(mark.conditions);
  fresh_names_.resize(mark.fresh_names);
}

}  // namespace onnxkit::detail
