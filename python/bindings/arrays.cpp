#include "arrays.h"

#include <algorithm>
#include <array>

#include "define.h"
#include "gil.h"
#include "onnxkit/tensor/elements.h"
#include "support/strings.h"

namespace onnxkit::python {
namespace {

// NumPy's own limit.
constexpr size_t kMaxNumpyRank = 64;
constexpr size_t kDataTypeCount = static_cast<size_t>(DataType::kFloat6E3M2) + 1;

// The base of a NumPy array that is a result. NumPy hands it on to each view.
struct ResultMemory {
  PyObject base;
  std::shared_ptr<const void> owner;
  void* data;
  Py_ssize_t size;
};

PyTypeObject* result_memory_type = nullptr;

int view_result_memory(PyObject* self, Py_buffer* view, int flags) {
  const auto& memory = *reinterpret_cast<ResultMemory*>(self);
  return PyBuffer_FillInfo(view, self, memory.data, memory.size, 0, flags);
}

void dealloc_result_memory(PyObject* self) {
  std::destroy_at(&reinterpret_cast<ResultMemory*>(self)->owner);
  free_instance(self);
}

// These objects are never released.
struct Numpy {
  nb::handle module;
  nb::handle ndarray;
  nb::handle dtype_name;
  std::array<nb::handle, kDataTypeCount> dtypes;
};

// An import can hand over the GIL, so this is no static with an initializer, which has a lock.
Numpy& numpy() {
  static Numpy known;
  if (!known.ndarray.is_valid()) {
    known.module = nb::module_::import_("numpy").release();
    known.dtype_name = checked(PyUnicode_InternFromString("dtype")).release();
    known.ndarray = nb::getattr(known.module, "ndarray").release();
  }
  return known;
}

nb::handle numpy_dtype(DataType dtype) {
  nb::handle& known = numpy().dtypes.at(static_cast<size_t>(dtype));
  if (!known.is_valid()) known = to_python(dtype).attr("numpy")().release();
  return known;
}

bool is_ndarray(nb::handle object) {
  return PyObject_TypeCheck(object.ptr(), reinterpret_cast<PyTypeObject*>(numpy().ndarray.ptr()));
}

DataType dtype_of_ndarray(nb::handle array, const Purpose& purpose) {
  const Numpy& np = numpy();
  const nb::object given = nb::getattr(array, np.dtype_name);
  for (size_t i = 1; i < kDataTypeCount; ++i) {
    if (given.is(np.dtypes[i])) return static_cast<DataType>(i);
  }
  if (!as_flag(given.attr("isnative")))
    refuse_input(purpose, "it is not in this machine's byte order; convert it with astype()");
  DataType dtype = DataType::kUndefined;
  try {
    dtype = as_dtype(to_python(dtype).attr("from_numpy")(given));
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_TypeError)) throw;
    refuse_input(purpose, "ONNX has no element type for " + escape(as_text(nb::str(given))));
  }
  numpy_dtype(dtype);
  return dtype;
}

std::shared_ptr<const void> keep_alive(nb::handle object) {
  return {object.inc_ref().ptr(), [](PyObject* held) {
            const WithGil gil;
            Py_DECREF(held);
          }};
}

Array borrow_ndarray(nb::handle object, const Purpose& purpose) {
  const DataType dtype = dtype_of_ndarray(object, purpose);
  if (dtype == DataType::kString) return as_strings(object, purpose);

  // Without PyBUF_FORMAT, NumPy gives a view of the types of ml_dtypes too.
  Py_buffer view;
  if (PyObject_GetBuffer(object.ptr(), &view, PyBUF_STRIDES) != 0) nb::raise_python_error();
  const std::unique_ptr<Py_buffer, decltype(&PyBuffer_Release)> release(&view, PyBuffer_Release);
  const auto rank = static_cast<size_t>(view.ndim);
  const int bits = bit_width(dtype);
  if (rank > kMaxNumpyRank || view.itemsize != (bits + 7) / 8)
    refuse_input(purpose, "its layout is not that of its element type");
  if (purpose.is_written && (view.readonly || bits < 8)) refuse_read_only(purpose);

  std::array<int64_t, kMaxNumpyRank> sizes;
  std::array<int64_t, kMaxNumpyRank> strides;
  std::copy_n(view.shape, rank, sizes.begin());
  std::copy_n(view.strides, rank, strides.begin());
  const std::span<const int64_t> dims(sizes.data(), rank);
  Array array =
      Array::borrow(bits < 8 ? DataType::kUint8 : dtype, dims, view.buf, keep_alive(object));
  require_dense(array, strides.data(), view.itemsize, purpose);
  if (bits >= 8) return array;
  return Array::from_tensor(*Tensor::from_unpacked(dtype, dims, array.bytes()));
}

nb::object share_with_numpy(const Array& array, DataType dtype) {
  const nb::handle descriptor = numpy_dtype(dtype);
  const nb::object base = checked(PyType_GenericAlloc(result_memory_type, 0));
  auto& memory = *reinterpret_cast<ResultMemory*>(base.ptr());
  std::construct_at(&memory.owner, array.owner());
  memory.data = array.data();
  memory.size = static_cast<Py_ssize_t>(array.byte_size());
  return numpy().ndarray(to_tuple(array.dims()), descriptor, base);
}

}  // namespace

void refuse_input(const Purpose& purpose, std::string_view cause) {
  throw ArgumentError(strformat("input {}: {}", quote(purpose.name), cause));
}

void refuse_read_only(const Purpose& purpose) {
  refuse_input(purpose, "it cannot be written to, and shared state is updated in place");
}

void require_dense(const Array& array, const int64_t* strides, int64_t step,
                   const Purpose& purpose) {
  if (array.element_count() == 0) return;
  for (size_t axis = array.dims().size(); strides && axis-- > 0;) {
    const int64_t size = array.dims()[axis];
    if (size != 1 && strides[axis] != step) {
      refuse_input(purpose,
                   "it is not contiguous in row-major order; copy it with "
                   "numpy.ascontiguousarray() or contiguous()");
    }
    step *= size;
  }
  const auto alignment =
      static_cast<uintptr_t>(bit_width(array.dtype()) / (is_complex(array.dtype()) ? 16 : 8));
  if (alignment > 1 && reinterpret_cast<uintptr_t>(array.data()) % alignment != 0)
    refuse_input(purpose, strformat("it is not aligned to {} bytes; copy it", alignment));
}

Array as_array(nb::handle object, const Purpose& purpose) {
  if (is_ndarray(object)) return borrow_ndarray(object, purpose);
  if (nb::hasattr(object, "__dlpack__")) return import_dlpack(object, purpose);
  const nb::handle np = numpy().module;
  if (nb::isinstance(object, np.attr("generic")))
    return borrow_ndarray(np.attr("asarray")(object), purpose);
  throw_wrong_type(
      strformat("a NumPy array, or an object with __dlpack__, for input {}", quote(purpose.name)),
      object);
}

Array as_strings(nb::handle object, const Purpose& purpose) {
  const nb::object array = numpy().module.attr("asarray")(object, numpy_dtype(DataType::kString));
  const auto text = [&](nb::handle item) {
    if (!PyUnicode_Check(item.ptr()) && !PyBytes_Check(item.ptr()))
      throw_wrong_type(strformat("only str or bytes in input {}", quote(purpose.name)), item);
    return as_bytes(item);
  };
  const std::vector<int64_t> dims = as_vector(as_tuple(array.attr("shape")), as_integer);
  return Array::from_strings(dims, as_vector(as_tuple(array.attr("ravel")()), text));
}

nb::object array_to_python(const Array& array) {
  if (!array.place().is_cpu()) return to_device_array(array);
  const DataType dtype = array.dtype();
  if (dtype == DataType::kString) {
    const nb::object flat =
        numpy().module.attr("array")(to_tuple(array.strings()), numpy_dtype(dtype));
    return flat.attr("reshape")(to_tuple(array.dims()));
  }
  if (bit_width(dtype) >= 8) return share_with_numpy(array, dtype);
  return share_with_numpy(
      Array::from_values<uint8_t>(array.dims(), to_unpacked(*array.to_tensor())), dtype);
}

void bind_arrays(nb::module_& /*module*/) {
  result_memory_type = make_hidden_type(
      "onnxkit._native.ResultMemory", sizeof(ResultMemory), 0,
      {slot(Py_bf_getbuffer, view_result_memory), slot(Py_tp_dealloc, dealloc_result_memory)});
}

}  // namespace onnxkit::python
