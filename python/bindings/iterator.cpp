// The iterator over a graph's nodes.

#include "define.h"

namespace onnxkit::python {
namespace {

struct IteratorObject {
  PyObject base;
  /// Keeps the graph alive. Null at the end.
  PyObject* graph;
  /// Empty until the first step, so that one made earlier starts at what is then the first node.
  std::optional<NodeIterator> position;
  bool reversed;
};

PyTypeObject* iterator_type = nullptr;

IteratorObject& iterator_of(PyObject* self) { return *reinterpret_cast<IteratorObject*>(self); }

int traverse(PyObject* self, visitproc visit, void* arg) {
  const IteratorObject& iterator = iterator_of(self);
  Py_VISIT(Py_TYPE(self));
  Py_VISIT(iterator.graph);
  return iterator.position ? visit_ref(unwrap(iterator.graph), visit, arg) : 0;
}

int clear(PyObject* self) {
  iterator_of(self).position.reset();
  Py_CLEAR(iterator_of(self).graph);
  return 0;
}

void dealloc(PyObject* self) {
  PyObject_GC_UnTrack(self);
  clear(self);
  free_instance(self);
}

PyObject* next(PyObject* self) noexcept {
  IteratorObject& iterator = iterator_of(self);
  if (!iterator.graph) return nullptr;
  try {
    if (iterator.position) {
      ++*iterator.position;
    } else {
      iterator.position.emplace(read<Graph>(iterator.graph), iterator.reversed);
    }
    if (const Node* node = iterator.position->current()) return to_python(node).release().ptr();
    clear(self);
  } catch (...) {
    set_python_error();
  }
  return nullptr;
}

}  // namespace

void bind_iterator(nb::module_& module) {
  iterator_type = make_hidden_type(
      "onnxkit._native.NodeIterator", sizeof(IteratorObject), Py_TPFLAGS_HAVE_GC,
      {slot(Py_tp_traverse, traverse), slot(Py_tp_clear, clear), slot(Py_tp_dealloc, dealloc),
       slot(Py_tp_iter, PyObject_SelfIter), slot(Py_tp_iternext, next)});

  module.def("iterate", [](nb::handle graph, bool reversed) {
    read<Graph>(graph);
    nb::object result = checked(PyType_GenericAlloc(iterator_type, 0));
    IteratorObject& iterator = iterator_of(result.ptr());
    new (&iterator.position) std::optional<NodeIterator>();
    iterator.graph = graph.inc_ref().ptr();
    iterator.reversed = reversed;
    return result;
  });
}

}  // namespace onnxkit::python
