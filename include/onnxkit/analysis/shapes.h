#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "onnxkit/ir/model.h"
#include "onnxkit/ops/fact.h"

namespace onnxkit {

/// Something that the sizes must satisfy, and that later shapes rely on.
struct SizeCondition {
  /// Such as "seq <= 512". Not escaped.
  std::string text;
  /// The first node that needs it. In a subgraph, it matters only when that subgraph runs.
  const Node* node = nullptr;
  /// If false, the model fails at sizes that break it. If true, it may run there, with other shapes
  /// than those inferred.
  bool is_assumed = false;
};

/// A place where knowledge was lost.
struct ShapeGap {
  /// An input of the model, or the first output of `node` that was affected.
  const Value* value = nullptr;
  const Node* node = nullptr;
  /// Escaped.
  std::string reason;
  /// How many activations are unresolved because of it.
  size_t affected = 0;
};

/// A node that cannot run at any size.
struct ShapeConflict {
  const Node* node = nullptr;
  /// The calls that lead to it, outermost first, if it is in a function.
  std::vector<const Node*> calls;
  /// Escaped. It does not name the node.
  std::string message;
};

/// The types and shapes of a model's values. It points into the model, which must outlive it and
/// must not be edited while it is in use. One thread at a time may use it.
class ShapeAnalysis {
 public:
  /// Trusts only the declared inputs, and what is declared for the outputs of operators that have
  /// no rule. Takes time linear in the number of nodes, and reads no tensors but small ones. A
  /// model that is unsorted or invalid gives what can be known.
  explicit ShapeAnalysis(const Model& model);
  ShapeAnalysis(ShapeAnalysis&&) noexcept;
  ShapeAnalysis& operator=(ShapeAnalysis&&) noexcept;
  ~ShapeAnalysis();

  /// For a value of the main graph or of its subgraphs. In a function's body each call differs, so
  /// nothing is known there.
  const Fact& operator[](const Value& value) const noexcept;

  const std::vector<SizeCondition>& conditions() const noexcept;
  const std::vector<ShapeConflict>& conflicts() const noexcept;
  /// Those that affect most come first.
  const std::vector<ShapeGap>& gaps() const noexcept;
  /// The names that were made up for sizes that depend on data.
  const std::vector<std::string>& fresh_names() const noexcept;

  /// The outputs of the nodes of the main graph and its subgraphs, and how many are resolved.
  size_t activation_count() const noexcept;
  size_t resolved_count() const noexcept;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace onnxkit
