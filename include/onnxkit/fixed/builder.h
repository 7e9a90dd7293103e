#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "onnxkit/fixed/range.h"
#include "onnxkit/fixed/scheme.h"
#include "onnxkit/ir/attr.h"
#include "onnxkit/ops/fact.h"

namespace onnxkit::fixed {

/// A tensor inside a layer, with a range that holds for each of its elements. It is valid only
/// with the Builder that made it. A number converts to one, as an int64 scalar.
class Term {
 public:
  Term(int64_t number) noexcept : range_(Range::of(number)) {}
  Term(int number) noexcept : Term(int64_t{number}) {}

  /// As if integers had no limit.
  const Range& range() const noexcept { return range_; }
  DataType dtype() const noexcept { return dtype_; }
  /// Its elements, if it is a constant tensor; else null.
  const Tensor* constant() const noexcept { return constant_.get(); }

 private:
  friend class Builder;
  friend struct BuilderAccess;

  Range range_;
  Value* value_ = nullptr;  // Null for a number.
  Ref<Tensor> constant_;
  DataType dtype_ = DataType::kInt64;
  bool is_data_ = false;
};

/// Writes the body of a layer in standard operators, and follows the range of each value.
///
/// Its methods use only operators that ONNX Runtime computes exactly, and broadcast as ONNX does.
/// What they write never depends on a range, so a model means the same outside the range of inputs
/// that it was proven for. A handler must keep to that too.
///
/// A value is *data* if it follows from a real number. The others are sizes and indices, which do
/// not count toward a layer's bits.
class Builder {
 public:
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  const Scheme& scheme() const noexcept;
  /// The version of the standard domain that it writes, which is at least 18.
  int64_t opset() const noexcept;

  // --- Constants that stand in the body: axes, shapes, tables. ---

  /// Of one dimension.
  Term list(Span<int64_t> values);
  /// Of an integer type, or bool.
  Term constant(const Ref<Tensor>& tensor);

  // --- Arithmetic. ---

  Term add(const Term& a, const Term& b);
  Term sub(const Term& a, const Term& b);
  Term mul(const Term& a, const Term& b);
  Term square(const Term& x);
  Term neg(const Term& x);
  Term abs(const Term& x);

  /// These throw ArgumentError unless the range of `divisor` starts at 1 or above.
  ///
  /// A rescale: rounds as the scheme says, and a witness lists its quotient and remainder.
  Term divide(const Term& x, const Term& divisor);
  Term floor_div(const Term& x, const Term& divisor);
  /// Toward zero, in one node.
  Term truncated_div(const Term& x, const Term& divisor);
  /// What floor_div() leaves.
  Term mod(const Term& x, const Term& divisor);

  // --- Choice. ---

  Term less(const Term& a, const Term& b);
  Term equal(const Term& a, const Term& b);
  Term where(const Term& condition, const Term& if_true, const Term& if_false);
  Term maximum(const Term& a, const Term& b);
  Term minimum(const Term& a, const Term& b);
  Term clamp(const Term& x, const Term& lowest, const Term& highest);

  // --- Along an axis, which stays with size 1. ---

  /// `shape` is that of `x`. Only its rank and its size along the axis are read.
  Term sum_along(const Term& x, const Dims& shape, size_t axis);
  /// The axis must not be empty.
  Term max_along(const Term& x, size_t axis);
  Term min_along(const Term& x, size_t axis);

  // --- Sizes. ---

  /// What a size can be, given the limits on the model's named dimensions.
  Range size_range(const Expr& size) const;
  /// The product of the sizes of `x` along those axes, as a scalar. `shape` is that of `x`.
  Term count(const Term& x, const Dims& shape, Span<size_t> axes);

  // --- Any operator. ---

  /// One that only moves the elements of its first input, so the result has that type and range.
  Term move(OpId op, Span<Term> inputs, Span<Ref<Attr>> attrs = {});
  /// The caller answers for `range`, and for every runtime computing it exactly. The result is data
  /// if it is no bool and an input is data.
  Term emit(OpId op, Span<Term> inputs, Span<Ref<Attr>> attrs, const Range& range,
            DataType dtype = DataType::kInt64);
  /// The same, with several outputs that are all alike.
  std::vector<Term> emit_many(OpId op, Span<Term> inputs, Span<Ref<Attr>> attrs, size_t count,
                              const Range& range, DataType dtype = DataType::kInt64);
  /// Stands for an optional input that is left out.
  static Term omitted() noexcept;

  // --- What intervals cannot see. None of these writes a node. ---

  /// States a fact that holds for all inputs, such as 0 <= max(x) - x. A wrong one voids the proof.
  /// State it before the term is used.
  Term assume(Term x, const Range& range);
  Term as_data(Term x);
  /// For sizes and positions that are taken from data.
  Term as_index(Term x);

 protected:
  struct State;

  explicit Builder(State& state) noexcept : state_(state) {}
  ~Builder() = default;

 private:
  friend struct BuilderAccess;

  Value* value_of(const Term& term, DataType number_type = DataType::kInt64);
  Term binary(OpId op, const Term& a, const Term& b, const Range& range, bool gives_bool = false);
  Term extreme_along(OpId op, const Term& x, size_t axis);

  State& state_;
};

/// The range of sums of products, with each factor from `x` and from `weights`, which is constant.
/// It holds for every partial sum too.
///
/// The weights are seen as of shape `[a, b, c, d]`, and there is a sum over `b` and `d` for each
/// position in `a` and `c`: `{filters, rest, 1, 1}` for a convolution, `{1, k, n, 1}` for a matrix.
Range dot_range(const Range& x, const Tensor& weights, Span<int64_t> shape);

}  // namespace onnxkit::fixed
