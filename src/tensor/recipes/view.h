#pragma once

#include <cstdint>
#include <vector>

#include "tensor/recipes/recipe.h"

namespace onnxkit {

/// Evenly spaced elements of a storage: what Transpose, Slice, Split and broadcasting give.
///
/// The methods take valid arguments. A view of a view reads the first one's source directly.
class View {
 public:
  /// All of a storage that has at least one element, of 1, 2, 4 or 8 bytes.
  View(const StoragePtr& storage, size_t width, Span<int64_t> dims);

  View& transpose(Span<int64_t> permutation);
  /// `count` is at least 1.
  View& slice(size_t axis, int64_t first, int64_t step, int64_t count);
  View& broadcast(Span<int64_t> dims);

  std::vector<int64_t> dims() const;
  /// The source itself, if the view leaves it as it is.
  StoragePtr storage() const;

 private:
  class Strided;
  struct Axis {
    int64_t size;
    int64_t step;
  };

  /// The same order of elements, with the fewest axes but at least one.
  std::vector<Axis> merged_axes() const;

  StoragePtr source_;
  size_t width_;
  int64_t first_ = 0;
  std::vector<Axis> axes_;
};

}  // namespace onnxkit
