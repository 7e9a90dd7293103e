#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "onnxkit/ir/model.h"
#include "onnxkit/ir/op_id.h"
#include "onnxkit/tensor/data_type.h"

namespace onnxkit {

struct OperatorCount {
  OpId op;
  size_t count = 0;
};

/// Sums over tensors. A sparse tensor counts for what it stores: its values, and the bytes of its
/// indices too. A sum that would overflow stays at the largest number.
struct TensorTotals {
  uint64_t tensors = 0;
  uint64_t elements = 0;
  uint64_t bytes = 0;
  /// The part of `bytes` that is in data files.
  uint64_t external_bytes = 0;
};

struct DataTypeTotals {
  DataType dtype = DataType::kUndefined;
  TensorTotals totals;
};

struct TensorSummary {
  /// Of the initializer, or of the first output of the node that holds it. Not escaped.
  std::string name;
  DataType dtype = DataType::kUndefined;
  std::vector<int64_t> dims;
  uint64_t bytes = 0;
};

/// What a model holds, in all its graphs, subgraphs and functions. A function's body counts once,
/// however often it is called. The lists have the largest first.
struct ModelStatistics {
  size_t node_count = 0;
  size_t subgraph_count = 0;
  size_t function_count = 0;
  size_t initializer_count = 0;
  std::vector<OperatorCount> operators;

  /// Initializers, and the tensors in attributes, such as those of Constant nodes.
  TensorTotals parameters;
  std::vector<DataTypeTotals> parameters_by_type;
  std::vector<TensorSummary> largest_tensors;
};

/// Linear in the size of the graphs. It reads no weights, apart from the lengths of strings.
ModelStatistics compute_statistics(const Model& model, size_t largest_tensor_count = 10);

}  // namespace onnxkit
