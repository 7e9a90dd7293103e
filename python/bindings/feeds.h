#pragma once

#include "arrays.h"
#include "onnxkit/runtime/session.h"

// Any input or output of a model: a sequence is a list, a map a dict and an empty optional None.

namespace onnxkit::python {

/// `type` is the declared one, or null. It settles what a list is, and the types in a dict.
Datum as_datum(nb::handle object, const Type* type, const Purpose& purpose);
nb::object datum_to_python(const Datum& datum);

/// Calls `visit(name, value)` for each item of a mapping. It may run Python code.
template <typename Visit>
void for_each_feed(nb::handle mapping, const Visit& visit) {
  nb::object items = nb::borrow(mapping);
  if (!PyDict_CheckExact(mapping.ptr())) {
    if (!nb::hasattr(mapping, "keys")) throw_wrong_type("a dict of inputs by name", mapping);
    items = nb::handle(reinterpret_cast<PyObject*>(&PyDict_Type))(mapping);
  }
  PyObject* key = nullptr;
  PyObject* value = nullptr;
  for (Py_ssize_t position = 0; PyDict_Next(items.ptr(), &position, &key, &value);) {
    const nb::object held = nb::borrow(value);
    visit(as_text(nb::borrow(key)), held);
  }
}

/// For the inputs of a model's main graph.
Feeds as_feeds(nb::handle mapping, const Model& model);

/// From an onnxkit.runtime._session.Settings.
runtime::SessionOptions as_session_options(nb::handle settings);

/// What Python holds of a session.
struct OpenSession {
  runtime::Session session;
  uintptr_t stream = 0;
};

}  // namespace onnxkit::python
