#include "passes/rules/layout/hoisting.h"

#include <algorithm>

#include "passes/rules/building.h"
#include "passes/rules/layout/operators.h"

namespace onnxkit {
namespace {

// The search is quadratic in both.
constexpr size_t kMostHoistedNodes = 24;
constexpr size_t kMostHoistedOperands = 64;

struct RegionOperand {
  const Value* value;
  size_t reads;
};

// The leading inputs that hold data, as against arguments.
size_t operand_count(const Node& node) {
  const bool has_several = node.op().is("Concat") || is_among(node, broadcasting_operators());
  return has_several ? node.inputs().size() : 1;
}

std::optional<int> total_cost(const std::vector<RegionOperand>& operands, LayoutChange& change,
                              Rewriter& rewriter) {
  int total = 0;
  for (const auto& [value, reads] : operands) {
    const bool is_released = !rewriter.constant(value) && rewriter.has_uses(value, reads);
    const auto cost = change.cost(value, is_released);
    if (!cost) return std::nullopt;
    total += *cost;
  }
  return total;
}

// Grows a set of nodes backwards from `last`. A node joins once all its readers have, so each comes
// after its readers in the list. Returns the cheapest of the sets on the way.
std::vector<const Node*> cheapest_region(const Node& last, LayoutChange& change, int most_cost,
                                         Rewriter& rewriter) {
  std::vector<const Node*> region;
  std::vector<RegionOperand> operands;
  size_t best_size = 0;
  for (const Node* node = &last; region.size() < kMostHoistedNodes;) {
    if (operands.size() + operand_count(*node) > kMostHoistedOperands) break;
    region.push_back(node);
    for (size_t i = 0; i < operand_count(*node); ++i) {
      const auto found = std::ranges::find(operands, node->input(i), &RegionOperand::value);
      ++(found == operands.end() ? operands.emplace_back(RegionOperand{node->input(i), 0}) : *found)
            .reads;
    }
    if (const auto cost = total_cost(operands, change, rewriter); cost && *cost <= most_cost) {
      most_cost = *cost - 1;
      best_size = region.size();
    }
    const auto next = std::ranges::find_if(operands, [&](const RegionOperand& operand) {
      const Node* producer = rewriter.producer(operand.value);
      return producer && rewriter.has_uses(operand.value, operand.reads) &&
             change.passes(*producer);
    });
    if (next == operands.end()) break;
    node = next->value->producer();
    operands.erase(next);
  }
  region.resize(best_size);
  return region;
}

}  // namespace

Value* hoisted(const Node& last, LayoutChange& change, int most_cost, Rewriter& rewriter) {
  if (!change.passes(last)) return nullptr;
  std::vector<std::pair<const Value*, Value*>> done;
  for (auto region = cheapest_region(last, change, most_cost, rewriter); !region.empty();
       region.pop_back()) {
    const Node& node = *region.back();
    std::vector<Value*> inputs = inputs_of(node);
    for (size_t i = 0; i < operand_count(node); ++i) {
      const auto found =
          std::ranges::find_if(done, [&](const auto& pair) { return pair.first == inputs[i]; });
      inputs[i] = found != done.end()
                      ? found->second
                      : done.emplace_back(inputs[i], change.changed(inputs[i])).second;
      if (!inputs[i]) return nullptr;
    }
    if (!done.emplace_back(node.output(), change.rebuilt(node, std::move(inputs))).second) {
      return nullptr;
    }
  }
  return done.empty() ? nullptr : done.back().second;
}

}  // namespace onnxkit
