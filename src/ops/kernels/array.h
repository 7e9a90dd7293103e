#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "onnxkit/tensor/tensor.h"

namespace onnxkit::kernels {

using Sizes = std::vector<int64_t>;

/// The elements of a tensor in memory, aligned and each in whole bytes: a narrower one is in the
/// low bits of a byte, and a string is a pointer to a std::string, or null for an empty one. Copies
/// share the elements.
struct Array {
  DataType dtype = DataType::kUndefined;
  Sizes dims;
  size_t count = 0;
  /// Bytes of one element.
  size_t width = 0;
  Buffer buffer;

  size_t rank() const noexcept { return dims.size(); }
  const std::byte* at(size_t index) const noexcept { return buffer.bytes.data() + index * width; }
  /// Only of an array that the kernel allocated.
  std::byte* place(size_t index) noexcept { return const_cast<std::byte*>(at(index)); }

  template <typename T>
  const T* elements() const noexcept {
    return reinterpret_cast<const T*>(at(0));
  }
  template <typename T>
  T* places() noexcept {
    return reinterpret_cast<T*>(place(0));
  }
};

size_t width_of(DataType dtype);

/// Calls `visit` with a value of a type that is `width` bytes wide.
template <typename Visit>
void visit_width(size_t width, const Visit& visit) {
  struct Wide {
    uint64_t halves[2];
  };
  if (width == 1) return visit(uint8_t{});
  if (width == 2) return visit(uint16_t{});
  if (width == 4) return visit(uint32_t{});
  if (width == 8) return visit(uint64_t{});
  return visit(Wide{});
}

/// A tensor seen as [outer, size, inner] around one of its axes.
struct AxisSplit {
  AxisSplit(Span<int64_t> dims, size_t axis);

  size_t outer;
  size_t size;
  size_t inner;
};

/// Where the elements of a box lie in an array, counted in elements.
struct Layout {
  Sizes strides;
  int64_t offset = 0;
};

Layout row_major(Span<int64_t> dims);

/// Reads an array of `dims` as one of `target`. Throws ShapeError if it does not broadcast.
Layout broadcast_layout(Span<int64_t> dims, Span<int64_t> target);

/// Throws ShapeError if the types differ, or if the box does not lie inside both arrays.
void copy_box(Span<int64_t> box, const Array& source, const Layout& from, Array& target,
              const Layout& to);

/// Walks a box in row-major order, and follows the position in a layout.
class Cursor {
 public:
  Cursor(Span<int64_t> box, Layout layout)
      : box_(box.begin(), box.end()), index_(box.size()), layout_(std::move(layout)) {}

  int64_t offset() const noexcept { return layout_.offset; }
  const Sizes& index() const noexcept { return index_; }

  /// False once it is back at the start.
  bool advance() noexcept {
    for (size_t axis = box_.size(); axis-- > 0;) {
      if (++index_[axis] < box_[axis]) {
        layout_.offset += layout_.strides[axis];
        return true;
      }
      layout_.offset -= layout_.strides[axis] * (index_[axis] - 1);
      index_[axis] = 0;
    }
    return false;
  }

 private:
  Sizes box_;
  Sizes index_;
  Layout layout_;
};

}  // namespace onnxkit::kernels
