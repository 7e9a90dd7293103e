#pragma once

#include <string>
#include <vector>

#include "format/arrays/byte_stream.h"

namespace onnxkit::arrays {

/// What a .npy file says before its elements.
struct NpyHeader {
  /// NumPy's code for the type, such as "<f4".
  std::string code;
  /// If the type is a structure of one field: the name of that field.
  std::string field = {};
  std::vector<int64_t> shape = {};
  bool is_fortran_order = false;
};

NpyHeader read_npy_header(ByteStream& in);
std::string encode_npy_header(const NpyHeader& header);

}  // namespace onnxkit::arrays
