#pragma once

#include "format/arrays/npy_header.h"
#include "onnxkit/tensor/array.h"

namespace onnxkit::arrays {

/// Reads the elements that follow the header, which must be all that is left.
Array read_npy_elements(const NpyHeader& header, ByteStream& in, Allowance& allowance);

/// The two parts of a .npy file. The elements are not copied if NumPy lays them out alike.
struct NpyParts {
  NpyHeader header;
  Buffer elements;
};

NpyParts encode_npy(const Array& array);

}  // namespace onnxkit::arrays
