#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "onnxkit/ir/model.h"

// What differs between two models, A and B. No text in the result is escaped.

namespace onnxkit {

struct DiffOptions {
  /// Weights of one type and shape count as equal if no element differs by more than this. Without
  /// it even 0.0 differs from -0.0. A NaN equals any other.
  std::optional<double> absolute_tolerance;
  /// Whether doc strings and metadata make the models differ. They are listed either way.
  bool count_metadata = false;
  /// For reading weights; 0 means one for each processor.
  size_t threads = 0;
};

/// Added is only in B, and removed only in A.
enum class Change : uint8_t { kAdded, kRemoved, kChanged };

/// "added", "removed" or "changed".
std::string_view to_string(Change change) noexcept;

/// One property that differs. A side that lacks it has nothing.
struct PropertyDiff {
  /// Such as "input x", "opset ai.onnx" or "attribute axis".
  std::string what;
  std::optional<std::string> a;
  std::optional<std::string> b;

  Change change() const noexcept {
    if (a && b) return Change::kChanged;
    return a ? Change::kRemoved : Change::kAdded;
  }
};

struct NodeDiff {
  Change change = Change::kChanged;
  /// Empty in the main graph; else such as "function local.F" or "If a > then_branch".
  std::string where;
  /// The name is the node's, or else its first output's. Both are empty on a side that lacks it.
  std::string op_a;
  std::string name_a;
  std::string op_b;
  std::string name_b;
  /// For a changed node: its operator, attributes, inputs and outputs, as far as they differ.
  std::vector<PropertyDiff> details;
};

/// An initializer, or the tensor in a node's attribute.
struct WeightDiff {
  Change change = Change::kChanged;
  std::string where;
  /// The type is such as "float[2,3]". Both are empty on a side that lacks it.
  std::string name_a;
  std::string type_a;
  std::string name_b;
  std::string type_b;
  /// How many elements were compared, and how many differ by more than the tolerance. None are
  /// compared if the shapes differ, or the types have nothing in common.
  uint64_t elements = 0;
  uint64_t differing = 0;
  /// Infinite where only one is NaN. Nothing for strings, and if nothing was compared.
  std::optional<double> largest_difference;
  /// Where that is in the flattened tensor; for strings, the first that differs.
  uint64_t largest_at = 0;
};

struct ModelDiff {
  bool is_same = true;
  /// The names, order, types and shapes of the inputs and outputs, and where outputs come from.
  std::vector<PropertyDiff> signature;
  /// The IR version, opsets, functions' declarations, quantization annotations and the like.
  std::vector<PropertyDiff> properties;
  /// Those of A in its order, then those that only B has.
  std::vector<NodeDiff> nodes;
  std::vector<WeightDiff> weights;
  /// Doc strings, metadata, the producer and the like.
  std::vector<PropertyDiff> metadata;

  /// How many are in both and not listed above, in subgraphs and functions too.
  size_t same_nodes = 0;
  size_t same_weights = 0;
  /// How many of the same weights are so only within the tolerance.
  size_t tolerated_weights = 0;
  /// The largest difference of all weights, tolerated ones included.
  double largest_difference = 0;
};

/// Matches nodes and weights by structure, so that inner names and the order of nodes do not count.
/// The models need not be valid. Weights are streamed. Throws ArgumentError for a tolerance that is
/// negative or not finite, and whatever reading a weight throws.
ModelDiff diff(const Model& a, const Model& b, const DiffOptions& options = {});

}  // namespace onnxkit
