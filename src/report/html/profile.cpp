#include "report/html/profile.h"

#include <algorithm>
#include <array>
#include <limits>

#include "analysis/cost_counters.h"
#include "analysis/tensor_totals.h"
#include "onnxkit/ir/traversal.h"
#include "report/html/modules.h"
#include "report/html/numbers.h"
#include "support/hash_map.h"

namespace onnxkit::report::html {
namespace {

using OperatorSums = HashMap<OpId, uint64_t>;

std::vector<Amount> amounts_of(const OperatorSums& sums) {
  std::vector<Amount> amounts;
  for (const auto& [op, sum] : sums) amounts.push_back({to_string(op), sum});
  return amounts;
}

// That most weights are read by a Transpose says little, so this looks a few steps on.
const Node& consumer_of(const Node& reader) {
  constexpr auto kPreparations =
      std::to_array<std::string_view>({"Cast", "CastLike", "Constant", "DequantizeLinear",
                                       "Identity", "Reshape", "Transpose", "Unsqueeze"});
  constexpr size_t kMostSteps = 4;
  const Node* node = &reader;
  for (size_t step = 0; step < kMostSteps; ++step) {
    const Value* result = node->output();
    if (!result || !result->has_uses() || std::ranges::count(kPreparations, node->op().type()) == 0)
      break;
    node = (*result->uses().begin()).node;
  }
  return *node;
}

class Profiler {
 public:
  explicit Profiler(const Model& model) : model_(model) {}

  Profile take(size_t largest_tensor_count) && {
    result_.statistics = compute_statistics(model_, largest_tensor_count);
    for_each_root_graph(model_, [&](const Graph& graph) { weigh(graph); });
    result_.bytes_by_operator = amounts_of(bytes_);
    try {
      count_arithmetic();
    } catch (const Error&) {
      // A model that cannot be inferred still has its sizes shown.
      for (auto& entry : modules_) entry.second.macs = 0;
    }
    std::vector<ModuleTotals> modules;
    for (auto& [path, totals] : modules_) {
      modules.push_back({path, totals.nodes, totals.bytes, totals.macs});
    }
    result_.modules = group_modules(modules);
    return std::move(result_);
  }

 private:
  // What is in a subgraph belongs to the module of the node around it.
  void weigh(const Graph& root) {
    ModuleTotals outside_main_graph;
    ModuleTotals* totals = &outside_main_graph;
    for_each_node(root, [&](const Node& node) {
      if (node.graph() == &model_.graph()) totals = &modules_[module_of(node)];
      const uint64_t bytes = claim_bytes(node);
      accumulate(bytes_[consumer_of(node).op()], bytes);
      accumulate(totals->bytes, bytes);
      ++totals->nodes;
    });
  }

  uint64_t claim_bytes(const Node& node) {
    uint64_t bytes = 0;
    for (const Value* input : node.inputs()) {
      if (input && input->is_initializer() && input->const_value() &&
          claimed_.insert(input).second) {
        accumulate(bytes, measure_tensor(*input->const_value()).bytes);
      }
    }
    for (const Attr* attr : node.attrs()) {
      for (const Ref<Tensor>& tensor : attr->tensors()) {
        accumulate(bytes, measure_tensor(*tensor).bytes);
      }
    }
    return bytes;
  }

  void count_arithmetic() {
    MacCounter counter(model_);
    OperatorSums by_operator;
    uint64_t total = 0;
    observe_inference(model_, [&](const InferredNode& inferred) {
      if (inferred.is_unreachable) return;
      counter.add(inferred);
      for (const auto& [op, macs] : counter.take(model_.graph())) {
        const auto count = static_cast<uint64_t>(nominal_cost(macs));
        if (count >= kTooMany) throw LimitError("too much arithmetic to count");
        for (const std::string& name : macs.symbols()) result_.named_sizes.insert(name);
        accumulate(by_operator[op], count);
        accumulate(modules_[module_of(inferred.call.node())].macs, count);
        accumulate(total, count);
      }
    });
    if (total >= kTooMany) throw LimitError("too much arithmetic to count");
    ModelCosts costs;
    counter.finish(costs);
    for (const UncountedNodes& entry : costs.uncounted) result_.uncounted_nodes += entry.count;
    result_.macs_by_operator = amounts_of(by_operator);
    result_.macs = total;
  }

  static constexpr uint64_t kTooMany = std::numeric_limits<int64_t>::max();

  const Model& model_;
  Profile result_;
  OperatorSums bytes_;
  HashMap<std::string, ModuleTotals> modules_;
  HashSet<const Value*> claimed_;
};

}  // namespace

Profile profile_of(const Model& model, size_t largest_tensor_count) {
  return Profiler(model).take(largest_tensor_count);
}

}  // namespace onnxkit::report::html
