#pragma once

#include <memory>

#include "format/arrays/byte_stream.h"

namespace onnxkit::arrays {

/// The `size` bytes that a raw deflate stream holds. Throws IoError on a system without zlib.
std::unique_ptr<ByteStream> open_inflated(std::unique_ptr<ByteStream> deflated, uint64_t size);

}  // namespace onnxkit::arrays
