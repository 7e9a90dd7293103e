// Just enough of a Python binding to put the ownership design to the test.

#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "onnxkit/format/text.h"
#include "wrappers.h"

namespace onnxkit::python {
namespace {

template <typename T>
PyTypeObject* python_class = nullptr;

template <typename T>
nb::object to_python(T* object) {
  if (!object) return nb::none();
  PyObject* wrapper = wrap(*object, [](const Object& /*object*/) { return python_class<T>; });
  if (!wrapper) nb::raise_python_error();
  return nb::steal(wrapper);
}

template <typename T>
T& from_python(nb::handle wrapper) {
  T* object = unwrap_as<T>(wrapper.ptr());
  if (!object) throw nb::type_error("not an initialized IR object of the right kind");
  return *object;
}

// The class that is handed out derives from the native one, which gives it attributes and weak
// references.
template <typename T>
nb::object add_class(nb::module_& module, const char* native_name, const char* name) {
  const nb::object native = add_wrapper_type(module, native_name);
  nb::object type = native.type()(name, nb::make_tuple(native), nb::dict());
  module.attr(name) = type;
  python_class<T> = reinterpret_cast<PyTypeObject*>(type.ptr());
  return type;
}

template <typename Callable>
void method(nb::handle type, const char* name, Callable callable) {
  nb::cpp_function_def(callable, nb::scope(type), nb::name(name), nb::is_method());
}

void bind_value(nb::handle type) {
  method(type, "__init__", [](nb::handle self) { adopt(self, *Value::create()); });
  method(type, "producer",
         [](nb::handle self) { return to_python(from_python<Value>(self).producer()); });
  method(type, "constant",
         [](nb::handle self) { return to_python(from_python<Value>(self).const_value()); });
  method(type, "set_constant", [](nb::handle self, nb::handle tensor) {
    from_python<Value>(self).set_const_value(&from_python<Tensor>(tensor));
  });
  method(type, "readers", [](nb::handle self) {
    nb::list readers;
    for (const Use use : from_python<Value>(self).uses()) readers.append(to_python(use.node));
    return readers;
  });
}

void bind_node(nb::handle type) {
  method(type, "__init__", [](nb::handle self, nb::handle input) {
    adopt(self, *Node::create("Op", {&from_python<Value>(input)}));
  });
  method(type, "graph", [](nb::handle self) { return to_python(from_python<Node>(self).graph()); });
  method(type, "input",
         [](nb::handle self) { return to_python(from_python<Node>(self).input(0)); });
  method(type, "output",
         [](nb::handle self) { return to_python(from_python<Node>(self).output()); });
}

void bind_graph(nb::handle type) {
  method(type, "last",
         [](nb::handle self) { return to_python(from_python<Graph>(self).last_node()); });
  method(type, "append", [](nb::handle self, nb::handle node) {
    from_python<Graph>(self).append(from_python<Node>(node));
  });
  method(type, "erase_last", [](nb::handle self) {
    auto& graph = from_python<Graph>(self);
    graph.erase(*graph.last_node());
  });
}

void bind(nb::module_& module) {
  init_wrappers(module);
  bind_value(add_class<Value>(module, "trial.NativeValue", "Value"));
  bind_node(add_class<Node>(module, "trial.NativeNode", "Node"));
  bind_graph(add_class<Graph>(module, "trial.NativeGraph", "Graph"));
  method(add_class<Tensor>(module, "trial.NativeTensor", "Tensor"), "__init__",
         [](nb::handle self) { adopt(self, *Tensor::from_values<float>({}, {1})); });
  method(add_class<Model>(module, "trial.NativeModel", "Model"), "graph",
         [](nb::handle self) { return to_python(&from_python<Model>(self).graph()); });

  module.def("live_objects", live_object_count);
  module.def("parse", [](std::string_view text) {
    free_dead_graphs();
    return to_python(parse_model(text).get());
  });
}

}  // namespace
}  // namespace onnxkit::python

NB_MODULE(trial, module) { onnxkit::python::bind(module); }
