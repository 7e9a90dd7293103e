#include "buffers.h"

#include <algorithm>

#include "define.h"

namespace onnxkit::python {
namespace {

constexpr size_t kLargestPiece = 4 << 20;

PyTypeObject* buffer_type = nullptr;

struct BufferObject {
  PyObject base;
  Buffer buffer;
};

int get_buffer(PyObject* self, Py_buffer* view, int flags) {
  static std::byte nothing{};
  const Bytes bytes = reinterpret_cast<BufferObject*>(self)->buffer.bytes;
  std::byte* data = bytes.empty() ? &nothing : const_cast<std::byte*>(bytes.data());
  return PyBuffer_FillInfo(view, self, data, std::ssize(bytes), 1, flags);
}

void dealloc_buffer(PyObject* self) {
  reinterpret_cast<BufferObject*>(self)->buffer.~Buffer();
  free_instance(self);
}

}  // namespace

Buffer borrow_buffer(nb::handle object) {
  auto view = std::make_unique<Py_buffer>();
  if (PyObject_GetBuffer(object.ptr(), view.get(), PyBUF_SIMPLE) != 0) nb::raise_python_error();
  const Bytes bytes(static_cast<const std::byte*>(view->buf), view->len);
  return {bytes, std::shared_ptr<Py_buffer>(view.release(), [](Py_buffer* held) {
            const nb::gil_scoped_acquire gil;
            PyBuffer_Release(held);
            delete held;
          })};
}

nb::object to_memoryview(Buffer buffer) {
  const nb::object owner = checked(PyType_GenericAlloc(buffer_type, 0));
  new (&reinterpret_cast<BufferObject*>(owner.ptr())->buffer) Buffer(std::move(buffer));
  return checked(PyMemoryView_FromObject(owner.ptr()));
}

nb::object make_bytes(uint64_t size, const std::function<void(MutableBytes)>& fill) {
  nb::object bytes = checked(PyBytes_FromStringAndSize(nullptr, static_cast<Py_ssize_t>(size)));
  fill({reinterpret_cast<std::byte*>(PyBytes_AS_STRING(bytes.ptr())), size});
  return bytes;
}

void FunctionSink::write(Bytes bytes) {
  while (!bytes.empty()) {
    const size_t size = std::min(bytes.size(), kLargestPiece);
    function_(nb::bytes(bytes.data(), size));
    bytes = bytes.subspan(size);
  }
}

void bind_buffers(nb::module_& /*module*/) {
  buffer_type =
      make_hidden_type("onnxkit._native.Buffer", sizeof(BufferObject), 0,
                       {slot(Py_bf_getbuffer, get_buffer), slot(Py_tp_dealloc, dealloc_buffer)});
}

}  // namespace onnxkit::python
