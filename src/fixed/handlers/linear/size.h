#pragma once

#include <optional>
#include <vector>

#include "onnxkit/fixed/handler.h"

namespace onnxkit::fixed::linear {

/// A size in a layer: a number, or a list of one element that the body computes. Arithmetic on
/// numbers writes no node, so one lowering serves fixed and dynamic shapes.
class Size {
 public:
  Size(int64_t number) noexcept : term_(number) {}
  Size(int number) noexcept : term_(number) {}
  Size(Builder& builder, Term term) noexcept : builder_(&builder), term_(std::move(term)) {}

  std::optional<int64_t> number() const noexcept;
  bool is(int64_t value) const noexcept { return number() == value; }
  const Term& term() const noexcept { return term_; }

  /// These throw Unsupported if a number overflows.
  friend Size operator+(const Size& a, const Size& b);
  friend Size operator-(const Size& a, const Size& b);
  friend Size operator*(const Size& a, const Size& b);
  /// Toward zero. The divisor must be positive.
  friend Size operator/(const Size& a, int64_t divisor);
  friend Size at_least(const Size& a, int64_t lowest);

 private:
  Builder* builder_ = nullptr;  // Null for a number.
  Term term_;
};

using Sizes = std::vector<Size>;

Size volume(Span<Size> sizes);
Sizes joined(Sizes first, Span<Size> second);
/// The sizes of `x`, whose shape is `shape`.
Sizes sizes_of(Layer& layer, const Term& x, const Dims& shape);
/// As one list.
Term size_list(Layer& layer, Span<Size> sizes);

Term reshaped(Layer& layer, const Term& x, Span<Size> sizes);
/// Writes nothing for the identity.
Term transposed(Layer& layer, const Term& x, const std::vector<int64_t>& permutation);
/// With zeros around the last axes. Writes nothing if there are none to add.
Term zero_padded(Layer& layer, const Term& x, size_t rank, Span<Size> before, Span<Size> after);
Term ones(Layer& layer, Span<Size> sizes);

/// 0, step, 2 * step and so on, of shape [count, 1, ...] with `trailing` ones.
Term progression(Layer& layer, const Size& count, const Size& step, size_t trailing);

}  // namespace onnxkit::fixed::linear
