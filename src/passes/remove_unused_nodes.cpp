// a = f(x); b = g(a); output y = h(x)   ->   output y = h(x)
// y, mask = Dropout(x, "")              ->   y = Dropout(x)
//
// A node has no effect but its outputs. An optional output can be left out only where asking for it
// changes nothing else, so those come from a table: Split divides by the number of its outputs, and
// BatchNormalization trains when asked for its statistics. ONNX Runtime's MaxPool treats NaN in
// another way when asked for its indices.

#include <algorithm>
#include <array>

#include "onnxkit/passes/common.h"
#include "passes/graph_tree.h"
#include "passes/rewiring.h"
#include "support/nesting.h"

namespace onnxkit {
namespace {

struct OptionalOutputs {
  std::string_view type;
  int64_t since_opset;
  // This output and all later ones are optional.
  size_t first;
  bool selects_kernel = false;
};

// The newest version that the table was checked against.
constexpr int64_t kLastKnownOpset = 29;

constexpr auto kOptionalOutputs = std::to_array<OptionalOutputs>({
    {"Attention", 23, 1, true},
    {"BatchNormalization", 14, 1},
    {"Dropout", 1, 1},
    {"GRU", 3, 0},
    {"LSTM", 1, 0},
    {"LayerNormalization", 17, 1},
    {"MaxPool", 8, 1, true},
    {"RNN", 1, 0},
    {"SoftmaxCrossEntropyLoss", 12, 1},
    {"Unique", 11, 1},
});

bool may_be_training(const Node& node) {
  const Attr* mode = node.find_attr("training_mode");
  return mode && (!mode->has_value() || mode->type() != AttrType::kInt || mode->as_int() != 0);
}

class Sweeper {
 public:
  Sweeper(const GraphTree& tree, const RemoveUnusedNodesOptions& options)
      : tree_(tree), options_(options) {}

  // From the end, so that each node is judged after its readers.
  size_t sweep(Graph& graph, size_t depth) const {
    check_nesting(depth, "graphs");
    size_t changes = 0;
    for (Node* previous = graph.last_node(); previous;) {
      Node& node = *std::exchange(previous, previous->previous());
      if (is_unused(node)) {
        graph.erase(node);
        ++changes;
        continue;
      }
      if (trim_inputs(node)) ++changes;
      if (node.outputs().size() > 1 && trim_outputs(node)) ++changes;
      for_each_subgraph(node, [&](Graph& inner) { changes += sweep(inner, depth + 1); });
    }
    if (options_.drop_stale_value_info) changes += drop_stale_value_info(graph);
    return changes;
  }

 private:
  bool is_needed(const Value& value) const { return is_read(value) || tree_.is_cited(value); }

  bool is_understood(const Node& node) const {
    return options_.include_unknown_operators || tree_.is_standard(node);
  }

  bool is_unused(const Node& node) const {
    for (const Value* value : node.outputs()) {
      if (is_needed(*value)) return false;
    }
    return !node.outputs().empty() || is_understood(node);
  }

  bool trim_inputs(Node& node) const {
    size_t count = node.inputs().size();
    if (count == 0 || node.input(count - 1) || !is_understood(node)) return false;
    // A body has an input for each of theirs.
    if (node.op().is("Loop") || node.op().is("Scan")) return false;
    while (count > 0 && !node.input(count - 1)) --count;
    node.resize_inputs(count);
    return true;
  }

  // Attention's past key and value go together with its present ones, the outputs 1 and 2.
  bool uses_cache(const Node& node) const {
    if (!node.op().is("Attention")) return false;
    return node.input(4) || is_needed(*node.output(1)) ||
           (node.outputs().size() > 2 && is_needed(*node.output(2)));
  }

  bool trim_outputs(Node& node) const {
    const auto* const entry =
        std::find_if(kOptionalOutputs.begin(), kOptionalOutputs.end(),
                     [&](const OptionalOutputs& known) { return known.type == node.op().type(); });
    if (entry == kOptionalOutputs.end() || !tree_.is_standard(node) ||
        tree_.opset() < entry->since_opset || tree_.opset() > kLastKnownOpset ||
        may_be_training(node) || !node.device_configurations().empty()) {
      return false;
    }
    if (entry->selects_kernel && !options_.allow_other_kernels) return false;
    size_t count = node.outputs().size();
    const size_t first = std::min(count, uses_cache(node) ? size_t{3} : entry->first);
    while (count > first && !is_needed(*node.output(count - 1))) --count;
    bool changed = count < node.outputs().size();
    node.resize_outputs(count);

    for (Value* value : node.outputs().subspan(first)) {
      if (is_needed(*value) || is_omitted_output(*value)) continue;
      value->set_name("");
      value->set_type(nullptr);
      value->set_shape(nullptr);
      changed = true;
    }
    return changed;
  }

  static size_t drop_stale_value_info(Graph& graph) {
    size_t changes = graph.drop_unmatched_value_info();
    for (Value* value : graph.initializers()) {
      const Tensor* tensor = value->const_value();
      if (!tensor || value->is_graph_input() || value->is_graph_output()) continue;
      if (declaration_fits(*value, *tensor)) continue;
      declare_as(*value, *tensor);
      ++changes;
    }
    return changes;
  }

  const GraphTree& tree_;
  const RemoveUnusedNodesOptions& options_;
};

}  // namespace

size_t RemoveUnusedNodesPass::apply(Model& model) {
  return edit_trees(model, Trees::kAll, [&](const GraphTree& tree) {
    return Sweeper(tree, options_).sweep(tree.root(), 0);
  });
}

}  // namespace onnxkit
