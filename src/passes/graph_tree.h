#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "analysis/call_graph.h"
#include "ir/scopes.h"
#include "onnxkit/ir/model.h"
#include "onnxkit/ir/unique_names.h"
#include "support/hash_map.h"

namespace onnxkit {

/// Gradient names what it differentiates in its attributes `xs`, `zs` and `y`.
inline constexpr std::string_view kTrainingDomain = "ai.onnx.preview.training";

inline bool is_gradient(const Node& node) noexcept {
  return node.op().type() == "Gradient" && node.op().domain() == kTrainingDomain;
}

/// The main graph or a function's body, with its subgraphs: the reach of a name, and what a pass
/// works on at a time. Making one walks every node once, unless there are no subgraphs.
class GraphTree {
 public:
  /// Of the main graph if `function` is null.
  GraphTree(const Model& model, const FunctionIndex& functions, const Function* function);

  Graph& root() const noexcept { return *graphs_.front(); }
  bool is_function() const noexcept { return is_function_; }
  const FunctionIndex& functions() const noexcept { return functions_; }

  /// The graphs that it had when it was made, each after the one that encloses it. Those of a node
  /// that was erased since are empty.
  std::span<Graph* const> graphs() const noexcept { return graphs_; }

  /// The version of the standard domain; 0 if that is not imported.
  int64_t opset() const noexcept { return opset_; }

  /// Whether the node is the operator `op`, and no function of the model claims that name too.
  bool is_op(const Node& node, OpId op) const { return node.op() == op && !functions_.find(op); }
  /// The same for any operator of the standard domain.
  bool is_standard(const Node& node) const {
    return node.op().in_standard_domain() && node.op().overload().empty() &&
           !functions_.find(node.op());
  }

  /// Whether something other than an edge names the value: a quantization annotation, a training
  /// graph or binding, a default graph of the function, a Gradient node, or a subgraph output that
  /// nothing defines. It must stay as it is, and must not stand in for another value: an
  /// initializer that is trained is no constant.
  bool is_cited(const Value& value) const {
    return !cited_.empty() && cited_.contains(value.name());
  }
  bool has_shared_graphs() const noexcept { return has_shared_graphs_; }
  bool has_citations() const noexcept { return !cited_.empty(); }

  /// Whether a subgraph may be given new reads of outer values. Nothing is known of how other
  /// operators than the standard ones run theirs.
  bool can_read_outside(const Graph& subgraph) const;

  /// Whether the node that holds a subgraph feeds none of the inputs that are initializers, so that
  /// they can leave the list without moving another input.
  bool feeds_no_initializer(const Graph& subgraph) const;

  /// Takes every name that is defined, read or cited.
  void reserve_names(UniqueNames& names) const;

 private:
  struct TextHash {
    using is_transparent = void;
    using is_avalanching = void;
    uint64_t operator()(std::string_view text) const noexcept {
      return ankerl::unordered_dense::hash<std::string_view>()(text);
    }
  };

  void scan(Graph& graph, size_t depth, HashSet<const Graph*>& seen);
  void cite(std::string_view name);
  void cite_by_reference(const Graph& graph);
  void cite_gradient(const Node& node);
  void cite_all(Graph* guest);

  const FunctionIndex& functions_;
  std::vector<Graph*> graphs_;
  HashSet<std::string, TextHash, std::equal_to<>> cited_;
  int64_t opset_ = 0;
  bool is_function_;
  bool has_shared_graphs_ = false;
};

enum class Trees : uint8_t { kMainGraph, kAll };

/// Calls `edit` on the main graph's tree and on each function's, and sums the changes that it
/// returns. After a change it calls separate_names(), so `edit` need not think of what a name
/// hides.
size_t edit_trees(Model& model, Trees which, const std::function<size_t(const GraphTree&)>& edit);

}  // namespace onnxkit
