#pragma once

#include <cstdint>
#include <vector>

#include "onnxkit/tensor/storage.h"

namespace onnxkit {

/// The steps are in elements.
struct BoxAxis {
  int64_t size;
  int64_t source_step;
  int64_t target_step;
};

/// Copies evenly spaced elements of `width` bytes, from element `first` of the source on. The
/// source is read in tiles that fit the cache, and large gaps between the elements are not read.
void gather_box(const Storage& source, size_t width, int64_t first, std::vector<BoxAxis> axes,
                std::byte* target);

}  // namespace onnxkit
