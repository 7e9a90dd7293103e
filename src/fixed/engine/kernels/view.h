#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "fixed/engine/kernels/workspace.h"
#include "onnxkit/tensor/array.h"

namespace onnxkit::fixed::exact {

using Sizes = std::vector<int64_t>;

/// A tensor in memory, with a stride for each axis so that slices, transposes and broadcasts copy
/// nothing. Copies share the elements, which take 1, 2, 4 or 8 bytes.
struct View {
  DataType dtype = DataType::kUndefined;
  Sizes dims;
  /// In elements.
  Sizes strides;
  std::byte* data = nullptr;
  std::shared_ptr<std::byte> owner;
  /// For int64: every element fits in this many bits, with the sign.
  int bits = 64;
  /// Whether an element is known to need all of `bits`.
  bool is_measured = false;
  /// Whether the memory belongs to the program, and so must not be handed out.
  bool is_constant = false;

  size_t rank() const noexcept { return dims.size(); }
  int64_t count() const noexcept;
  int64_t width() const noexcept { return bit_width(dtype) / 8; }
  bool is_int64() const noexcept { return dtype == DataType::kInt64; }
  /// Whether it is row-major without gaps.
  bool is_dense() const noexcept;

  template <typename T = int64_t>
  T* as() const noexcept {
    return reinterpret_cast<T*>(data);
  }
};

/// Dense and not initialized. Throws CannotEvaluate for a type of another width.
View allocate(Workspace& space, DataType dtype, Sizes dims);
/// These copy, and measure.
View to_view(Workspace& space, const Array& array);
View to_view(Workspace& space, const Tensor& tensor);
/// It shares the memory of a dense view.
Array to_array(Workspace& space, const View& view);

/// By the rules of numpy. Throws ShapeError.
Sizes broadcast_dims(Span<int64_t> a, Span<int64_t> b);
/// `dims` must be what broadcast_dims() gives.
View broadcast(View view, Span<int64_t> dims);
/// Undoes broadcast(), but keeps the rank.
View without_repeats(View view);
/// `count` positions of an axis, from `first` on.
View narrow(View view, size_t axis, int64_t first, int64_t count, int64_t step = 1);
/// The same elements in the same order, with as few axes as can hold them but at least one.
View merge_axes(View view);
/// Nothing if it needs a copy. The number of elements must stay.
std::optional<View> try_reshape(const View& view, const Sizes& dims);

/// Both have the same dimensions and width.
void copy(Workspace& space, const View& source, const View& target);
/// Dense, with memory of its own.
View duplicate(Workspace& space, const View& view);
/// The view itself if it is dense.
View dense(Workspace& space, const View& view);

/// Makes `bits` exact, if it is an int64 view.
void measure(Workspace& space, View& view);

}  // namespace onnxkit::fixed::exact
