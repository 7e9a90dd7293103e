#pragma once

#include <cstdint>

#include "convert.h"
#include "onnxkit/tensor/array.h"

// The tensors that a model is run on, to and from NumPy and DLPack. Only their public protocols are
// used, so the module is built without NumPy, and imports it at the first conversion.

namespace onnxkit::python {

/// What a value from Python is wanted for.
struct Purpose {
  /// The input's, for messages.
  std::string_view name;
  /// Whether the model will write to it.
  bool is_written = false;
  /// The CUDA stream that will read it, or 0.
  uintptr_t stream = 0;
};

/// Throws ArgumentError, which names the input.
[[noreturn]] void refuse_input(const Purpose& purpose, std::string_view cause);
[[noreturn]] void refuse_read_only(const Purpose& purpose);

/// From a NumPy array or scalar, or from what has `__dlpack__`. The result shares the memory and
/// keeps it alive, but for strings and elements narrower than a byte, which NumPy lays out in
/// another way. It can be dropped without the GIL.
Array as_array(nb::handle object, const Purpose& purpose);

/// From a str or bytes, from nested lists of them, or from an array of them.
Array as_strings(nb::handle object, const Purpose& purpose);

/// A NumPy array if it is on the CPU, else a DeviceArray. Memory is shared as by as_array().
nb::object array_to_python(const Array& array);

/// The parts of as_array() and array_to_python() that use DLPack.
Array import_dlpack(nb::handle object, const Purpose& purpose);
nb::object to_device_array(const Array& array);

/// Throws unless a view is row-major without gaps, and aligned. `strides` are in multiples of
/// `step`, and may be null.
void require_dense(const Array& array, const int64_t* strides, int64_t step,
                   const Purpose& purpose);

}  // namespace onnxkit::python
