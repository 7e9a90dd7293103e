#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "onnxkit/support/annotated.h"
#include "onnxkit/tensor/tensor.h"

// Run-time values other than tensors, as test data sets store them. These are plain copies of the
// messages in onnx-data.proto, and never part of a model.

namespace onnxkit {

enum class ElementKind : int32_t {
  kUndefined = 0,
  kTensor = 1,
  kSparseTensor = 2,
  kSequence = 3,
  kMap = 4,
  kOptional = 5,
};

struct MapData;
struct OptionalData;

/// Only the list that `kind` names should have entries.
struct SequenceData {
  std::optional<std::string> name;
  ElementKind kind = ElementKind::kUndefined;
  std::vector<Ref<Tensor>> tensors;
  std::vector<Ref<Tensor>> sparse_tensors;
  std::vector<SequenceData> sequences;
  std::vector<MapData> maps;
  std::vector<OptionalData> optionals;
  Residue residue;
};

/// A sequence of at most one element.
struct OptionalData : SequenceData {};

struct MapData {
  std::optional<std::string> name;
  DataType key_type = DataType::kUndefined;
  std::vector<int64_t> keys;
  std::vector<std::string> string_keys;
  std::optional<SequenceData> values;
  Residue residue;
};

}  // namespace onnxkit
