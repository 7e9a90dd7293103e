#pragma once

#include <nanobind/nanobind.h>

#include <typeinfo>
#include <vector>

#include "onnxkit/ir/model.h"
#include "support/ownership.h"

// How native objects appear in Python.
//
// An object has one wrapper for its whole life, which holds whatever Python code attaches to it.
// The wrapper of an object with an ordinary count owns that object, and each Ref to the object is
// a reference to the wrapper. The wrappers of a group's members are owned by one hidden host, which
// also owns the group; each of them refers to the host, as does each Ref to a member. So the cycle
// collector sees every reference, native ones included.
//
// Wrappers are plain extension types to which nanobind adds the methods. Its own instance
// type would rule out a second base class, and would add a hash table entry for each wrapper.

namespace onnxkit::python {

namespace nb = nanobind;

struct Wrapper {
  PyObject base;
  /// Null until the wrapper is initialized.
  Object* object;
  /// Null unless the object is a member of a group.
  PyObject* host;
};

/// Creates the base type and the hosts' type. Call it first.
void init_wrappers();

PyTypeObject* wrapper_base() noexcept;

/// Adds a type whose instances wrap one class of native objects.
nb::object add_wrapper_type(nb::module_& module, const char* qualified_name);

/// A type that Python code can neither instantiate nor derive from. It lasts for ever.
PyTypeObject* make_hidden_type(const char* name, size_t size, unsigned flags,
                               std::vector<PyType_Slot> slots);

template <typename Function>
PyType_Slot slot(int number, Function* function) {
  return {number, reinterpret_cast<void*>(function)};
}

/// The last step of deallocating an instance of any of these types.
void free_instance(PyObject* self);

/// Makes a wrapper of class `type` for an object that has none. It runs no Python code.
nb::object wrap(Object& object, nb::handle type);

/// Raises TypeError unless `self` is a wrapper that is not initialized yet.
void require_blank(nb::handle self);

/// Makes `self`, which is being initialized, the wrapper of a new object.
void adopt(nb::handle self, Object& object);

/// What an initialized wrapper wraps; null for anything else.
Object* unwrap(PyObject* wrapper) noexcept;

/// The object as a `T`, or null. The IR's classes are final and are linked into this module, so one
/// comparison of addresses tells.
template <typename T>
const T* exactly(const Object& object) noexcept {
  return &typeid(object) == &typeid(T) ? static_cast<const T*>(&object) : nullptr;
}

/// Going by the native type, since Python code can change `__class__`.
template <typename T>
T* unwrap_as(PyObject* wrapper) noexcept {
  Object* object = unwrap(wrapper);
  return object && exactly<T>(*object) ? static_cast<T*>(object) : nullptr;
}

/// Reports a Ref to `object`, held by the thing being traversed, to the cycle collector.
int visit_ref(const Object* object, visitproc visit, void* arg);

/// Frees the graphs of dropped models that were still in use at the time. The collector cannot see
/// how much memory they hold, so call this before allocating another.
void free_dead_graphs();

/// Keeps the collector, and so finalizers, from running while native pointers are in hand.
class PauseCollector {
 public:
  PauseCollector() noexcept : was_enabled_(PyGC_Disable() != 0) {}
  ~PauseCollector() {
    if (was_enabled_) PyGC_Enable();
  }
  PauseCollector(const PauseCollector&) = delete;
  PauseCollector& operator=(const PauseCollector&) = delete;

 private:
  bool was_enabled_;
};

}  // namespace onnxkit::python
