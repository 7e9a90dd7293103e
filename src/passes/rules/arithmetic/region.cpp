#include "passes/rules/arithmetic/region.h"

#include <algorithm>
#include <cmath>

namespace onnxkit::arithmetic {
namespace {

// Nodes looked at, dead ends included. Attention with a rotary embedding takes about 20.
constexpr int kMostSearchSteps = 96;
constexpr size_t kMostOperands = 16;
// Of a Split, which is rebuilt for each part that is scaled.
constexpr size_t kMostScaledParts = 64;
constexpr uint64_t kMostCheckedWeights = 4096;
// Such as the lowest float in a mask, which a factor could turn into an infinity.
constexpr double kLargestScaledConstant = 0x1p60;

// A value that `readers` inputs in the region want scaled.
struct Demand {
  const Value* value;
  AxisNumbers scale;
  size_t readers;
};

struct Rebuild {
  const Node* node;
  Way way;
  // For each output.
  std::vector<bool> is_scaled;
};

class RegionSearch {
 public:
  explicit RegionSearch(Rewriter& rewriter) : rewriter_(rewriter) {}

  // The nodes to rebuild, in the graph's order, once meet() has succeeded.
  const std::vector<Rebuild>& plan() const { return plan_; }

  // Takes the latest node first, so that all its readers in the region are known by then.
  bool meet(std::vector<Demand> demands) {
    if (demands.empty()) return true;
    if (++steps_ > kMostSearchSteps) return false;
    const Node* node = demands.front().value->producer();
    for (const Demand& demand : demands) {
      const Node* other = demand.value->producer();
      if (rewriter_.precedes(*node, *other)) node = other;
    }
    if (node->outputs().size() > kMostScaledParts) return false;
    std::vector<bool> is_scaled(node->outputs().size());
    const std::vector<Way> ways = take_demands(*node, demands, is_scaled);
    for (const Way& way : ways) {
      std::vector<Demand> next = demands;
      const auto can_demand = [&](const InputScale& input) { return demand(*node, input, next); };
      if (way.size() <= kMostOperands && std::ranges::all_of(way, can_demand) &&
          meet(std::move(next))) {
        plan_.push_back({node, way, is_scaled});
        return true;
      }
    }
    return false;
  }

 private:
  std::vector<Way> take_demands(const Node& node, std::vector<Demand>& demands,
                                std::vector<bool>& is_scaled) {
    const bool is_split = node.op().is("Split");
    std::vector<double> factors(node.outputs().size(), 1);
    AxisNumbers scale;
    for (const Demand& demand : demands) {
      if (demand.value->producer() != &node) continue;
      if (!rewriter_.has_uses(demand.value, demand.readers)) return {};
      if (is_split && !demand.scale.is_scalar()) return {};
      scale = demand.scale;
      factors[demand.value->index()] = scale.numbers.front();
      is_scaled[demand.value->index()] = true;
    }
    std::erase_if(demands, [&](const Demand& each) { return each.value->producer() == &node; });
    return is_split ? ways_to_scale_parts(node, factors, rewriter_)
                    : ways_to_scale(node, scale, rewriter_);
  }

  bool demand(const Node& node, const InputScale& input, std::vector<Demand>& demands) {
    const Value* value = node.input(input.index);
    if (!input.scale.fits(value, rewriter_)) return false;
    if (rewriter_.constant(value)) return can_absorb(node, input.index);
    if (!rewriter_.producer(value)) return false;
    const auto found = std::ranges::find(demands, value, &Demand::value);
    if (found == demands.end()) {
      demands.push_back({value, input.scale, 1});
      return true;
    }
    ++found->readers;
    return found->scale == input.scale;
  }

  bool can_absorb(const Node& node, size_t index) {
    const Value* constant = node.input(index);
    if (!rewriter_.affords_copy(constant)) return false;
    if (index < 2 && is_one_of(node, {"MatMul", "Gemm", "Conv"})) {
      return can_scale_weights(constant, rewriter_);
    }
    const auto numbers = small_numbers(constant, rewriter_);
    if (!numbers) return node.op().is("Gather");
    if (node.op().is("Div") && index == 1) return std::ranges::all_of(*numbers, is_moderate);
    return std::ranges::all_of(*numbers, [](double number) {
      return number == 0 || (std::abs(number) <= kLargestScaledConstant &&
                             std::abs(number) >= 1 / kLargestScaledConstant);
    });
  }

  Rewriter& rewriter_;
  std::vector<Rebuild> plan_;
  int steps_ = 0;
};

}  // namespace

bool can_scale_weights(const Value* weights, const Rewriter& rewriter) {
  if (rewriter.constant(weights)->element_count() > kMostCheckedWeights) return true;
  const auto numbers = small_numbers(weights, rewriter);
  return numbers && std::ranges::all_of(*numbers, [](double number) {
           return std::abs(number) <= kLargestScaledConstant;
         });
}

Value* scaled_at_source(Value* value, const AxisNumbers& scale, const Node& reader,
                        Rewriter& rewriter) {
  RegionSearch search(rewriter);
  if (!rewriter.producer(value) || !search.meet({{value, scale, 1}})) return nullptr;

  const std::vector<Rebuild>& plan = search.plan();
  std::vector<const Node*> copies;
  const auto copy_of = [&](const Value* old) {
    const auto position = std::ranges::find(plan, old->producer(), &Rebuild::node) - plan.begin();
    return copies[static_cast<size_t>(position)]->output(old->index());
  };
  for (const Rebuild& step : plan) {
    std::vector<Value*> inputs = inputs_of(*step.node);
    for (const auto& [index, factor] : step.way) {
      Value*& input = inputs[index];
      input = rewriter.constant(input)
                  ? rewriter.fold("Mul", {input, factor.as_constant(input, rewriter)})
                  : copy_of(input);
      if (!input) break;
    }
    const auto is_missing = [&](const InputScale& each) { return !inputs[each.index]; };
    if (std::ranges::any_of(step.way, is_missing)) break;
    rewriter.insert_before(*step.node);
    copies.push_back(&rewriter.add_like(*step.node, inputs));
  }
  rewriter.insert_before(reader);
  if (copies.size() < plan.size()) return nullptr;

  // The other parts of a Split have not changed, and the old one goes once they are handed over.
  for (size_t i = 0; i < plan.size(); ++i) {
    std::vector<Value*> unscaled(plan[i].is_scaled.size());
    for (size_t part = 0; part < unscaled.size(); ++part) {
      if (!plan[i].is_scaled[part]) unscaled[part] = copies[i]->output(part);
    }
    rewriter.replace(*plan[i].node, unscaled);
  }
  return copy_of(value);
}

}  // namespace onnxkit::arithmetic
