// a = f(x); b = f(x); g(a, b)   ->   a = f(x); g(a, a)
//
// A deterministic node gives the same outputs whenever it has the same inputs and attributes. The
// node that stays comes earlier, in the same graph or an enclosing one, so it has run wherever the
// other would have. Nodes with subgraphs are not compared.

#include <algorithm>

#include "onnxkit/passes/common.h"
#include "onnxkit/tensor/compare.h"
#include "passes/determinism.h"
#include "passes/graph_tree.h"
#include "passes/node_equality.h"
#include "passes/rewiring.h"
#include "support/nesting.h"
#include "tensor/duplicates.h"

namespace onnxkit {
namespace {

// Whether every version of Identity, in every runtime, takes it.
bool is_plain_tensor(const Value& value) {
  return value.type() && value.type()->kind() == TypeKind::kTensor &&
         value.dtype() >= DataType::kFloat && value.dtype() <= DataType::kUint64;
}

class Eliminator {
 public:
  Eliminator(const GraphTree& tree, const Determinism& determinism,
             const EliminateCommonSubexpressionsOptions& options)
      : tree_(tree), determinism_(determinism), options_(options) {}

  size_t run() {
    Available available;
    available.nodes.reserve(tree_.root().node_count());
    visit(tree_.root(), 0, available);
    return merged_;
  }

 private:
  // The nodes that have run before the current one, by hash.
  struct Available {
    HashMap<uint64_t, Node*> nodes;
    std::vector<uint64_t> keys_from_subgraphs;
  };

  void visit(Graph& graph, size_t depth, Available& available) {
    check_nesting(depth, "graphs");
    const size_t outer_count = available.keys_from_subgraphs.size();
    for (Node* next = graph.first_node(); next;) {
      Node& node = *std::exchange(next, next->next());
      if (is_candidate(node)) {
        if (Node* earlier = find_or_add(node, available)) merge(node, *earlier);
      } else if (!options_.main_graph_only) {
        for_each_subgraph(node, [&](Graph& inner) {
          if (tree_.can_read_outside(inner)) {
            visit(inner, depth + 1, available);
          } else {
            Available none;
            visit(inner, depth + 1, none);
          }
        });
      }
    }
    for (auto& keys = available.keys_from_subgraphs; keys.size() > outer_count; keys.pop_back()) {
      available.nodes.erase(keys.back());
    }
  }

  bool is_candidate(const Node& node) const {
    if (node.outputs().empty() || !node.device_configurations().empty()) return false;
    for (const Attr* attr : node.attrs()) {
      if (!attr->graphs().empty()) return false;
      for (const Ref<Tensor>& tensor : attr->tensors()) {
        if (tensor->element_count() > options_.max_elements || !is_comparable(*tensor))
          return false;
      }
    }
    for (const Value* value : node.outputs()) {
      if (tree_.is_cited(*value)) return false;
    }
    // Quantizers give each reader a pair of its own, which lets a runtime fuse the three.
    const std::string_view type = node.op().type();
    if (!options_.merge_quantization && (type == "QuantizeLinear" || type == "DequantizeLinear")) {
      return false;
    }
    return determinism_.holds_for(node, tree_);
  }

  // Tensors are sampled, and hashed whole only when two differ beyond their samples.
  Node* find_or_add(Node& node, Available& available) const {
    for (const auto hash_tensor : {sample_hash, content_hash}) {
      const uint64_t key =
          computation_hash(node, hash_tensor) + (hash_tensor == sample_hash ? 0 : 1);
      const auto [entry, is_new] = available.nodes.try_emplace(key, &node);
      if (is_new) {
        if (node.graph() != &tree_.root()) available.keys_from_subgraphs.push_back(key);
        return nullptr;
      }
      if (same_computation(node, *entry->second)) return entry->second;
    }
    return nullptr;
  }

  // Whether a graph output needs an Identity to stay an output of its graph, under its own name.
  static bool needs_copy(const Value& value, const Value& kept) {
    return value.is_graph_output() && (kept.is_graph_output() || kept.graph() != value.graph());
  }

  // Copies are worth it only if the graph does not grow, and the node does more than a copy would.
  bool can_merge(const Node& node, const Node& earlier) const {
    size_t copies = 0;
    for (const Value* value : node.outputs()) {
      if (!needs_copy(*value, *earlier.output(value->index()))) continue;
      if (++copies > 1 || !is_plain_tensor(*value) || value->graph() != node.graph()) return false;
    }
    return copies == 0 || (tree_.opset() > 0 && !tree_.functions().find(identity_) &&
                           node.op() != identity_ && !node.op().is("Constant"));
  }

  void merge(Node& node, const Node& earlier) {
    if (!can_merge(node, earlier)) return;
    Graph& graph = *node.graph();
    for (Value* value : node.outputs()) {
      Value& kept = *earlier.output(value->index());
      if (needs_copy(*value, kept)) {
        // The readers get the original, so that they can be merged in turn.
        while (value->has_uses()) {
          const Use use = *value->uses().begin();
          use.node->set_input(use.index, &kept);
        }
        const Ref<Node> copy = Node::create(identity_, {&kept});
        inherit(*copy->output(), *value);
        graph.insert_before(node, *copy);
        rewirer_.replace(*value, *copy->output());
        continue;
      }
      if (value->is_graph_output()) {
        inherit(kept, *value);
      } else {
        absorb(kept, *value);
      }
      rewirer_.replace(*value, kept);
    }
    graph.erase(node);
    ++merged_;
  }

  const OpId identity_{"Identity"};
  const GraphTree& tree_;
  const Determinism& determinism_;
  const EliminateCommonSubexpressionsOptions& options_;
  Rewirer rewirer_;
  size_t merged_ = 0;
};

}  // namespace

size_t EliminateCommonSubexpressionsPass::apply(Model& model) {
  const Determinism determinism(model, options_.merge_unknown_operators);
  return edit_trees(
      model, options_.main_graph_only ? Trees::kMainGraph : Trees::kAll,
      [&](const GraphTree& tree) { return Eliminator(tree, determinism, options_).run(); });
}

}  // namespace onnxkit
