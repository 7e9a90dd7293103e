#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "onnxkit/ir/type.h"
#include "onnxkit/symbolic/expr.h"
#include "onnxkit/tensor/tensor.h"

namespace onnxkit {

using Dims = std::vector<Expr>;

/// What is known of a value in every run of its model that succeeds. By default, nothing.
struct Fact {
  /// Of the tensor, or of the tensor inside `container`.
  DataType dtype = DataType::kUndefined;
  /// The whole type of what is no plain tensor: a sequence, an optional, a map. Otherwise null.
  Ref<Type> container;
  /// Nothing if the rank is not known. In a container, what holds for every tensor inside.
  std::optional<Dims> shape;

  /// The elements of a small tensor of static shape, in row-major order, each times `denominator`.
  /// Some may be unknown. A bool is 0 or 1.
  std::optional<std::vector<Expr>> values;
  /// Other than 1 only for floating-point types.
  int64_t denominator = 1;
  /// The content, of any size, if the model states it.
  Ref<Tensor> constant;

  /// How many items a sequence or an optional holds.
  Expr length;
  /// Each item of a short sequence of known length, or of an optional.
  std::shared_ptr<const std::vector<Fact>> items;

  static Fact tensor(DataType dtype, std::optional<Dims> shape = std::nullopt);

  bool has_type() const noexcept { return container || dtype != DataType::kUndefined; }
  /// A new object; null unless has_type().
  Ref<Type> type() const;
  /// Whether the type and the rank are known and each dimension is a number or an expression of
  /// names. For a container the type is enough.
  bool is_resolved() const noexcept;
  /// Nothing unless every dimension is a number.
  std::optional<std::vector<int64_t>> static_shape() const;
};

/// 1 for no dimensions.
Expr product(Span<Expr> dims);

/// Such as "[batch,past + seq]" and "float[batch,3]". A size that has no name shows as "?". Not
/// escaped.
std::string to_string(const Dims& dims);
std::string to_string(const Fact& fact);

}  // namespace onnxkit
