#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "onnxkit/analysis/shapes.h"
#include "onnxkit/passes/edit_model.h"
#include "support/hash_map.h"

namespace onnxkit {

/// A fixed batch size that becomes another number or a name.
struct BatchChange {
  int64_t old_size = 0;
  Dim size;
  /// The inputs that have it, each with its axis.
  std::vector<std::pair<Value*, size_t>> inputs;
};

/// Where a value keeps its samples: index `i` of `axis` belongs to sample `i / inner % batch`.
struct BatchPlace {
  size_t axis = 0;
  Expr inner = 1;
  /// The value gains this axis, its first, because a Squeeze no longer drops it.
  bool is_added = false;
};

/// Overwrites entries of a list of sizes, for one reader only.
struct SetEntries {
  struct Entry {
    size_t index = 0;
    int64_t number = 0;
    bool is_per_sample = false;
  };
  size_t length = 0;
  std::vector<Entry> entries;
  /// The list, if it is the same in every run.
  std::optional<std::vector<int64_t>> known;
};

/// Repeats an operand that is the same for all samples.
struct RepeatOperand {
  std::vector<int64_t> shape;
  size_t axis = 0;
  int64_t inner = 1;
};

/// Adds `step` times the number of the sample to indices of this rank, along their first axis.
struct OffsetIndices {
  size_t rank = 0;
  std::vector<int64_t> step;
};

/// Transposes an operand, whose shape at a batch of 1 this is, so that the batch leads axis `to`.
struct MoveBatch {
  std::vector<int64_t> shape;
  size_t from = 0;
  int64_t inner = 1;
  size_t to = 0;
};

struct SetSqueezeAxes {
  std::vector<int64_t> axes;
};

struct BecomeReshape {
  std::vector<int64_t> target;
};

struct BatchRepair {
  Node* node = nullptr;
  size_t input = 0;
  std::variant<SetEntries, RepeatOperand, OffsetIndices, MoveBatch, SetSqueezeAxes, BecomeReshape>
      action;
};

struct BatchFault {
  const Node* node = nullptr;
  std::string reason;
};

struct BatchPlan {
  std::vector<BatchRepair> repairs;
  /// In the order of the graph.
  std::vector<BatchFault> faults;
  HashMap<const Value*, BatchPlace> places;
};

/// Follows the batch through the sorted main graph, and changes nothing.
BatchPlan plan_batch(const Model& model, const BatchChange& change);

/// Carries out the repairs, and says what each did.
std::vector<EditNote> repair_batch(Model& model, const BatchChange& change, const BatchPlan& plan);

}  // namespace onnxkit
