#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "onnxkit/ir/model.h"

namespace onnxkit {

struct PrecisionOptions {
  /// Also converts the tensors among the model's inputs and outputs.
  bool convert_io = false;
  /// Operators, functions and names of nodes that keep their types.
  std::vector<std::string> keep_float32 = {};
};

/// Nodes of one operator that keep their types for one reason.
struct KeptNodes {
  /// Not escaped.
  std::string op;
  std::string reason;
  size_t count = 0;
};

/// A constant with finite elements that the new type cannot hold.
struct OutOfRangeTensor {
  /// Not escaped.
  std::string name;
  /// How many elements would round to infinity, and how many to zero.
  uint64_t overflow = 0;
  uint64_t underflow = 0;
  /// If false it keeps its type, and nothing was lost.
  bool is_converted = false;
};

struct PrecisionResult {
  size_t converted_nodes = 0;
  size_t converted_tensors = 0;
  size_t casts_added = 0;
  size_t casts_removed = 0;
  /// The most frequent come first.
  std::vector<KeptNodes> kept;
  std::vector<OutOfRangeTensor> out_of_range;
  /// Escaped.
  std::vector<std::string> warnings;
};

/// Makes a model compute in `dtype`, which is kFloat16, kBfloat16 or kFloat, wherever it uses one
/// of the other two and the change is safe. Functions are inlined. The weights become recipes; for
/// a 16-bit type they are also read once now, piece by piece, to find what is out of range.
///
/// Throws ArgumentError, and changes nothing, for another type, for a type that the model's opset
/// cannot cast to, and for a name in `keep_float32` that matches nothing.
PrecisionResult convert_dtype(Model& model, DataType dtype, const PrecisionOptions& options = {});

}  // namespace onnxkit
