#pragma once

#include <vector>

#include "onnxkit/ir/model.h"
#include "passes/graph_tree.h"
#include "passes/precision/constants.h"
#include "support/hash_map.h"

namespace onnxkit::precision {

/// What is known of a value before anything is converted.
struct ValueNote {
  DataType dtype = DataType::kUndefined;
  bool is_container = false;
  /// The content of a float initializer or Constant node. For an input, it is only a default.
  Ref<Tensor> tensor;
  bool is_constant = false;
};

/// The main graph and its subgraphs with their original types, which outlasts their editing.
class Survey {
 public:
  Survey(const Model& model, const GraphTree& graphs, DataType target_type);

  const ValueNote& operator[](const Value& value) const;
  /// Whether it is a plain tensor of a type that is being converted.
  bool is_candidate(const Value* value) const;
  bool widens() const noexcept { return target == DataType::kFloat; }
  bool is_cast(const Node& node) const { return tree.is_op(node, "Cast"); }

  const GraphTree& tree;
  const DataType target;
  /// Each after those that it reads, and after the nodes of its subgraphs.
  std::vector<Node*> nodes;
  /// The candidates, in the same order.
  std::vector<Value*> values;
  /// Reductions over many elements, or over an unknown number.
  HashSet<const Node*> long_reductions;

 private:
  friend class Surveyor;
  HashMap<const Value*, ValueNote> notes_;
};

}  // namespace onnxkit::precision
