// Tensors of other libraries, and on other devices.

#include <dlpack/dlpack.h>
#include <nanobind/ndarray.h>

#include "arrays.h"
#include "define.h"
#include "gil.h"
#include "onnxkit/runtime/types.h"
#include "support/strings.h"

namespace onnxkit::python {
namespace {

struct DeviceArray {
  Array array;
};

int dlpack_device_of(Place place) { return place.is_cpu() ? kDLCPU : kDLCUDA; }

// The producer makes the stream wait for whatever is still writing the tensor.
nb::object request_capsule(nb::handle object, uintptr_t stream) {
  const bool is_ordered =
      stream != 0 && as_integer(nb::object(object.attr("__dlpack_device__")()[0])) == kDLCUDA;
  const nb::object consumer = is_ordered ? to_python(stream) : nb::none();
  const nb::object method = object.attr("__dlpack__");
  try {
    return method(nb::arg("stream") = consumer, nb::arg("max_version") = nb::make_tuple(1, 1),
                  nb::arg("copy") = false);
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_TypeError)) throw;
  }
  return method(nb::arg("stream") = consumer);  // Before DLPack 1.0 there were no other arguments.
}

// The producer's deleter may need the GIL.
template <typename Managed>
std::shared_ptr<Managed> own_managed(Managed* tensor) {
  return {tensor, [](Managed* held) {
            const WithGil gil;
            if (held->deleter) held->deleter(held);
          }};
}

// Null if the capsule has another name.
template <typename Managed>
std::shared_ptr<Managed> consume_capsule(nb::handle capsule, const char* name, const char* used) {
  if (!PyCapsule_IsValid(capsule.ptr(), name)) return nullptr;
  auto* tensor = static_cast<Managed*>(PyCapsule_GetPointer(capsule.ptr(), name));
  PyCapsule_SetName(capsule.ptr(), used);
  return own_managed(tensor);
}

Array borrow_dl_tensor(const DLTensor& tensor, std::shared_ptr<const void> owner,
                       const Purpose& purpose) {
  const auto [code, bits, lanes] = tensor.dtype;
  const std::optional<DataType> dtype = runtime::from_dlpack_type({code, bits});
  if (!dtype || lanes != 1) {
    refuse_input(purpose, strformat("ONNX has no type for DLPack's {} with {} lanes of {} bits",
                                    code, lanes, bits));
  }
  const int device = tensor.device.device_type;
  if (device != kDLCPU && device != kDLCUDAHost && device != kDLCUDA)
    refuse_input(purpose, strformat("DLPack's device {} is neither the CPU nor CUDA", device));
  void* data = tensor.data ? static_cast<std::byte*>(tensor.data) + tensor.byte_offset : nullptr;
  Array array = Array::borrow(*dtype, std::span(tensor.shape, static_cast<size_t>(tensor.ndim)),
                              data, std::move(owner),
                              device == kDLCUDA ? Place::cuda(tensor.device.device_id) : Place());
  require_dense(array, tensor.strides, 1, purpose);
  return array;
}

Array borrow_versioned(const std::shared_ptr<DLManagedTensorVersioned>& managed,
                       const Purpose& purpose) {
  if (managed->version.major != DLPACK_MAJOR_VERSION)
    refuse_input(purpose, strformat("DLPack {} is not supported", managed->version.major));
  if (managed->flags & DLPACK_FLAG_BITMASK_IS_SUBBYTE_TYPE_PADDED)
    refuse_input(purpose, "its elements are padded to whole bytes");
  if (purpose.is_written && (managed->flags & DLPACK_FLAG_BITMASK_READ_ONLY))
    refuse_read_only(purpose);
  return borrow_dl_tensor(managed->dl_tensor, managed, purpose);
}

// A property, or a method without arguments, that only some libraries have.
bool has_torch_flag(nb::handle object, const char* name) {
  const nb::object flag = nb::getattr(object, name, nb::none());
  return as_flag(PyCallable_Check(flag.ptr()) ? flag() : flag);
}

// DLPack's C interface saves microseconds, but neither orders streams nor makes the checks of
// `__dlpack__`, which a subclass may override too. Null where any of that matters.
std::shared_ptr<DLManagedTensorVersioned> exchange_directly([[maybe_unused]] nb::handle object) {
#if DLPACK_MINOR_VERSION >= 3
  constexpr const char* kName = "dlpack_exchange_api";
  PyObject* members = Py_TYPE(object.ptr())->tp_dict;
  PyObject* table = members ? PyDict_GetItemString(members, "__dlpack_c_exchange_api__") : nullptr;
  if (!PyCapsule_IsValid(table, kName)) return nullptr;
  const auto* api = static_cast<const DLPackExchangeAPI*>(PyCapsule_GetPointer(table, kName));
  if (api->header.version.major != DLPACK_MAJOR_VERSION || has_torch_flag(object, "requires_grad"))
    return nullptr;
  DLManagedTensorVersioned* tensor = nullptr;
  if (api->managed_tensor_from_py_object_no_sync(object.ptr(), &tensor) != 0) {
    PyErr_Clear();
    return nullptr;
  }
  auto managed = own_managed(tensor);
  const DLTensor& view = tensor->dl_tensor;
  if (view.device.device_type == kDLCPU && view.dtype.code != kDLComplex) return managed;
#endif
  return nullptr;
}

nb::object export_dlpack(nb::pointer_and_handle<DeviceArray> self, const nb::kwargs& options) {
  const Array& array = self.p->array;
  const std::optional<runtime::DlpackType> type = runtime::dlpack_type(array.dtype());
  if (!type) {
    PyErr_SetString(PyExc_BufferError, ("DLPack cannot hold " + describe(array)).c_str());
    nb::raise_python_error();
  }
  const std::vector<size_t> dims(array.dims().begin(), array.dims().end());
  nb::ndarray<nb::array_api> view(array.data(), dims.size(), dims.data(), self.h, nullptr,
                                  {type->code, type->bits, 1}, dlpack_device_of(array.place()),
                                  array.place().id);
  // There is nothing for a stream to wait for: the run, or synchronize(), has done that.
  if (options.contains("stream")) nb::del(options["stream"]);
  return view.cast(nb::rv_policy::reference).attr("__dlpack__")(**options);
}

}  // namespace

Array import_dlpack(nb::handle object, const Purpose& purpose) {
  if (nb::isinstance<DeviceArray>(object)) return nb::cast<const DeviceArray&>(object).array;
  // PyTorch negates lazily, and exports such a tensor's memory without the sign.
  if (has_torch_flag(object, "is_neg"))
    refuse_input(purpose, "its memory holds the negated values; call resolve_neg()");
  if (const auto managed = exchange_directly(object)) return borrow_versioned(managed, purpose);

  const nb::object capsule = request_capsule(object, purpose.stream);
  if (const auto managed = consume_capsule<DLManagedTensorVersioned>(capsule, "dltensor_versioned",
                                                                     "used_dltensor_versioned"))
    return borrow_versioned(managed, purpose);
  if (const auto managed = consume_capsule<DLManagedTensor>(capsule, "dltensor", "used_dltensor"))
    return borrow_dl_tensor(managed->dl_tensor, managed, purpose);
  refuse_input(purpose, "its __dlpack__ gave no tensor");
}

nb::object to_device_array(const Array& array) { return nb::cast(DeviceArray{array}); }

void bind_dlpack(nb::module_& module) {
  nb::class_<DeviceArray>(module, "DeviceArray", nb::is_final(),
                          "A tensor where a session computes. Pass it to from_dlpack().")
      .def_prop_ro("shape", [](const DeviceArray& self) { return to_tuple(self.array.dims()); })
      .def_prop_ro("dtype", [](const DeviceArray& self) { return to_python(self.array.dtype()); })
      .def_prop_ro("device",
                   [](const DeviceArray& self) { return to_python(to_string(self.array.place())); })
      .def("__repr__",
           [](const DeviceArray& self) {
             return to_python(strformat("DeviceArray({})", describe(self.array)));
           })
      .def("__dlpack__", export_dlpack)
      .def("__dlpack_device__", [](const DeviceArray& self) {
        return nb::make_tuple(dlpack_device_of(self.array.place()), self.array.place().id);
      });
}

}  // namespace onnxkit::python
