#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "ops/evaluate.h"
#include "ops/kernels/array.h"

namespace onnxkit::kernels {

inline constexpr const char* kMisfit = "the shapes of its inputs do not fit";
inline constexpr const char* kMixedTypes = "the types of its inputs do not fit";
inline constexpr const char* kDividesByZero = "it divides by zero";
inline constexpr const char* kUnorderedNan = "runtimes differ on how to order NaN";

/// The node is malformed unless this holds.
inline void require(bool holds, const char* reason) {
  if (!holds) throw ShapeError(reason);
}

/// The result is undefined, or runtimes differ on it, unless this holds.
inline void require_defined(bool holds, const char* reason) {
  if (!holds) throw CannotEvaluate(reason);
}

/// An index that may count from the end.
inline int64_t checked_index(int64_t index, int64_t size) {
  require_defined(index >= -size && index < size, "an index is out of range");
  return index < 0 ? index + size : index;
}

/// One evaluation of a node. It takes the memory and the work off a budget.
class Context : public OpCall {
 public:
  Context(const OpCall& call, Span<const Fact*> outputs, KernelBudget& budget);

  // --- Inputs. ---

  /// Reads nothing.
  const Tensor& tensor(size_t index) const;
  /// Loaded on first use.
  const Array& array(size_t index);
  /// Those positions along an axis, which must be in range. Of a large input, few are read alone.
  Array take_from_input(size_t index, size_t axis, Span<int64_t> positions);
  Sizes integers(size_t index);
  /// Of an input with one element.
  int64_t integer(size_t index);

  // --- New arrays. ---

  Array load(const Tensor& tensor);
  /// Its elements are not set.
  Array allocate(DataType dtype, Span<int64_t> dims);
  Array zeros(DataType dtype, Span<int64_t> dims);
  /// The box of `source` that `from` describes.
  Array extract(const Array& source, Span<int64_t> box, const Layout& from);
  Array copy(const Array& source);
  /// These three may share the elements of `source`.
  Array broadcast(const Array& source, Span<int64_t> dims);
  Array transpose(const Array& source, Span<int64_t> permutation);
  static Array reshape(Array source, Span<int64_t> dims);
  Array take(const Array& source, size_t axis, Span<int64_t> positions);
  /// Makes an element for an array of strings.
  const std::string* keep(std::string text) { return &strings_.emplace_back(std::move(text)); }

  /// Announces `count` times `each` steps. Needless for work in proportion to the arrays.
  void spend(uint64_t count, uint64_t each);
  /// Announces memory that is no array.
  void reserve(uint64_t count, uint64_t width);

  // --- Outputs. ---

  DataType output_dtype(size_t index = 0) const { return outputs_[index]->dtype; }
  /// As inference gave them.
  Sizes output_dims(size_t index = 0) const;
  Array allocate_output(size_t index = 0) {
    return allocate(output_dtype(index), output_dims(index));
  }
  void set_output(const Array& array, size_t index = 0);
  void set_output(Ref<Tensor> tensor, size_t index = 0);
  std::vector<Ref<Tensor>> take_results() { return std::move(results_); }

 private:
  std::span<const Fact* const> outputs_;
  KernelBudget& budget_;
  std::vector<std::optional<Array>> arrays_;
  std::vector<Ref<Tensor>> results_;
  std::vector<std::shared_ptr<const std::vector<std::string>>> input_strings_;
  std::deque<std::string> strings_;
};

}  // namespace onnxkit::kernels
