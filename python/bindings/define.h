#pragma once

#include <type_traits>

#include "convert.h"

// Adds members to a wrapper type. Properties and queries are what a loop over a graph calls, so
// they are plain descriptors, which the interpreter calls directly.

namespace onnxkit::python {

/// Sets the Python error that stands for the C++ exception being handled.
void set_python_error() noexcept;

/// A class of onnxkit._errors.
nb::object own_error(const char* name);

/// Adds a type whose instances wrap a `T`.
template <typename T>
class WrapperType {
 public:
  /// `qualified_name` must outlive the interpreter.
  WrapperType(nb::module_& module, const char* qualified_name)
      : type_(add_wrapper_type(module, qualified_name)) {}

  nb::handle type() const noexcept { return type_; }

  /// `Get` takes a `T&`, and returns what to_python() takes.
  template <typename Get>
  void property(const char* name, const char* doc, Get /*get*/) {
    add_property({name, call<Get, void>, nullptr, doc, nullptr});
  }

  /// `Set` takes the wrapper and the new value.
  template <typename Get, typename Set>
  void property(const char* name, const char* doc, Get /*get*/, Set /*set*/) {
    add_property({name, call<Get, void>, assign<Set>, doc, nullptr});
  }

  /// A method without arguments. Start `doc` with "name($self)\n--\n\n" to give it a signature.
  template <typename Get>
  void query(const char* name, const char* doc, Get /*get*/) {
    auto* definition = new PyMethodDef{name, call<Get, PyObject>, METH_NOARGS, doc};
    nb::setattr(type_, name, checked(PyDescr_NewMethod(as_type(), definition)));
    definitions().push_back(definition);
  }

  /// A method whose arguments, `self` first, are all handles. They may be None.
  template <typename Method>
  void method(const char* name, Method callable) {
    add_method(name, callable, &Method::operator());
  }

 private:
  template <typename Get, typename Unused>
  static PyObject* call(PyObject* self, Unused* /*unused*/) noexcept {
    try {
      // The descriptor has seen to it that `self` is a wrapper.
      Object* object = reinterpret_cast<Wrapper*>(self)->object;
      T& subject = object && exactly<T>(*object) ? static_cast<T&>(*object) : read<T>(self);
      return to_python(Get()(subject)).release().ptr();
    } catch (...) {
      set_python_error();
      return nullptr;
    }
  }

  template <typename Set>
  static int assign(PyObject* self, PyObject* value, void* /*unused*/) noexcept {
    try {
      if (!value) throw nb::attribute_error("this attribute cannot be deleted");
      Set()(nb::handle(self), nb::handle(value));
      return 0;
    } catch (...) {
      set_python_error();
      return -1;
    }
  }

  template <typename Method, typename Result, typename... Arguments>
  void add_method(const char* name, Method callable,
                  Result (Method::*)(nb::handle, Arguments...) const) {
    nb::cpp_function_def(callable, nb::scope(type_), nb::name(name), nb::is_method(),
                         (static_cast<void>(sizeof(Arguments)), nb::arg().none())...);
  }

  void add_property(const PyGetSetDef& members) {
    auto* definition = new PyGetSetDef(members);
    nb::setattr(type_, members.name, checked(PyDescr_NewGetSet(as_type(), definition)));
    definitions().push_back(definition);
  }

  PyTypeObject* as_type() const noexcept { return reinterpret_cast<PyTypeObject*>(type_.ptr()); }

  // Descriptors point into these for as long as the process lives.
  static std::vector<const void*>& definitions() {
    static auto* const all = new std::vector<const void*>;
    return *all;
  }

  nb::object type_;
};

/// Adds `doc_string`, and the methods behind `metadata_props`.
template <typename T>
void define_annotations(WrapperType<T>& type) {
  type.property(
      "doc_string", "The documentation, or None.", [](T& self) { return self.doc_string(); },
      [](nb::handle self, nb::handle text) {
        edit<T>(self).set_doc_string(as_optional_text(text));
      });
  type.query("_metadata", nullptr, [](T& self) {
    const PauseCollector pause;
    nb::dict entries;
    for (const Metadata::Entry& entry : self.metadata_props()) {
      entries[to_python(entry.key)] = to_python(entry.value);
    }
    return nb::object(entries);
  });
  type.method("_set_metadata", [](nb::handle self, nb::handle key, nb::handle value) {
    edit<T>(self).mutable_metadata_props().set(as_text(key), as_text(value));
  });
  type.method("_remove_metadata", [](nb::handle self, nb::handle key) {
    edit<T>(self).mutable_metadata_props().erase(as_text(key));
  });
}

// One for each file that adds to the module.
void bind_errors(nb::module_& module);
void bind_buffers(nb::module_& module);
void bind_types(nb::module_& module);
void bind_tensor(nb::module_& module);
void bind_attr(nb::module_& module);
void bind_value(nb::module_& module);
void bind_node(nb::module_& module);
void bind_graph(nb::module_& module);
void bind_iterator(nb::module_& module);
void bind_model(nb::module_& module);
void bind_clone(nb::module_& module);
void bind_devices(nb::module_& module);
void bind_io(nb::module_& module);
void bind_passes(nb::module_& module);
void bind_sizes(nb::module_& module);
void bind_schemas(nb::module_& module);
void bind_shape_rules(nb::module_& module);
void bind_shapes(nb::module_& module);
void bind_surgery(nb::module_& module);
void bind_edit_model(nb::module_& module);
void bind_html(nb::module_& module);
void bind_precision(nb::module_& module);
void bind_check(nb::module_& module);
void bind_diff(nb::module_& module);
void bind_arrays(nb::module_& module);
void bind_dlpack(nb::module_& module);
void bind_session(nb::module_& module);
void bind_binding(nb::module_& module);
void bind_verify(nb::module_& module);
void bind_fixed(nb::module_& module);
void bind_fixed_engine(nb::module_& module);
void bind_fixed_handlers(nb::module_& module);
void bind_fixed_layer(nb::module_& module);

}  // namespace onnxkit::python
