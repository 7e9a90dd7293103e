#include "runtime/verify/randomness.h"

#include <algorithm>
#include <set>

#include "onnxkit/analysis/shapes.h"
#include "onnxkit/ir/traversal.h"
#include "passes/determinism.h"
#include "runtime/verify/dataflow.h"

namespace onnxkit::runtime::verifying {
namespace {

HashSet<const Node*> find_random_nodes(const Model& model) {
  const FunctionIndex functions(model);
  const GraphTree tree(model, functions, nullptr);
  const Determinism determinism(model, true);
  const auto is_random = [&](const Node& node) {
    // Without the input `training_mode`, ONNX Runtime drops nothing.
    if (node.op().is("Dropout") && !node.input(2)) return false;
    return !determinism.holds_for(node, tree);
  };
  HashSet<const Node*> nodes;
  for_each_node(model.graph(), [&](const Node& node) {
    if (!is_random(node)) return;
    const Node* holder = &node;
    while (holder->graph()->parent()) holder = holder->graph()->parent();
    nodes.insert(holder);
  });
  return nodes;
}

}  // namespace

Randomness::Randomness(const Model& model) {
  const HashSet<const Node*> sources = find_random_nodes(model);
  if (sources.empty()) return;

  // A size that depends on data has a made-up name. It is random until it is seen on a value that
  // is not.
  const ShapeAnalysis analysis(model);
  std::set<std::string> random_sizes(analysis.fresh_names().begin(), analysis.fresh_names().end());
  const auto symbols_of = [&](const Value& value) {
    std::vector<std::string> symbols;
    for (const Expr& dim : analysis[value].shape.value_or(Dims())) {
      for (std::string& symbol : dim.symbols()) symbols.push_back(std::move(symbol));
    }
    return symbols;
  };
  const auto has_steady_shape = [&](const Value& value) {
    const auto is_random = [&](const std::string& symbol) { return random_sizes.contains(symbol); };
    return !analysis[value].container && analysis[value].is_resolved() &&
           std::ranges::none_of(symbols_of(value), is_random);
  };

  for (const Node& node : model.graph()) {
    const Node* source = sources.contains(&node) ? &node : nullptr;
    for (const Value* value : values_read_by(node)) {
      if (reads_only_shapes(node) && extent_of(*value) != Extent::kType) continue;
      if (!source) source = source_of(*value);
    }
    for (const Value* output : node.outputs()) {
      if (source) {
        random_.emplace(output,
                        Entry{has_steady_shape(*output) ? Extent::kShape : Extent::kType, source});
      } else {
        for (const std::string& symbol : symbols_of(*output)) random_sizes.erase(symbol);
      }
    }
  }
}

Extent Randomness::extent_of(const Value& value) const {
  const auto found = random_.find(&value);
  return found == random_.end() ? Extent::kElements : found->second.extent;
}

const Node* Randomness::source_of(const Value& value) const {
  const auto found = random_.find(&value);
  return found == random_.end() ? nullptr : found->second.source;
}

}  // namespace onnxkit::runtime::verifying
