#include "wrappers.h"

#include <algorithm>
#include <array>
#include <vector>

#include "foreign_tensor.h"
#include "onnxkit/ir/traversal.h"

namespace onnxkit::python {
namespace {

using detail::Group;
using detail::Ownership;

struct Host {
  PyObject base;
  Group* group;  // Null once it has been merged into another host's.
  std::vector<Wrapper*> wrappers;
  size_t hidden;  // How many of the last wrappers the collector does not track yet.
};

constexpr size_t kMostWrappersTrackedAtOnce = 1000;
constexpr size_t kMostAbandonedGraphs = 8;
constexpr size_t kMostAbandonedMembers = 200'000;

PyTypeObject* wrapper_type = nullptr;
PyTypeObject* host_type = nullptr;

// Hosts whose model was dropped while something in the graph was still in use. Not owned.
std::vector<Host*> abandoned;

// Hosts with hidden wrappers. Not owned.
std::vector<Host*> hiding;

// Wrappers of types, shapes, attributes and tensors. While there are none, and no Python tensor is
// adapted, the members of a group hold nothing that the collector needs to hear of.
size_t leaf_wrappers = 0;

bool is_leaf(const Object& object) noexcept {
  return !exactly<Model>(object) && !exactly<Function>(object);
}

Host* host_of(const Object& member) noexcept {
  return static_cast<Host*>(Ownership::host(*Ownership::group(member)));
}

// --- What the cycle collector is told ---

template <typename List>
int visit_refs(const List& refs, visitproc visit, void* arg) {
  for (const auto& ref : refs) {
    if (const int stop = visit_ref(ref.get(), visit, arg)) return stop;
  }
  return 0;
}

int visit_all(std::initializer_list<const Object*> objects, visitproc visit, void* arg) {
  for (const Object* object : objects) {
    if (const int stop = visit_ref(object, visit, arg)) return stop;
  }
  return 0;
}

// Reports the Refs that `object` holds. One that is left out can only keep a cycle from being
// collected, so the rare holders (training graphs, types in attributes) are not followed.
int visit_holdings(const Object& object, visitproc visit, void* arg) {
  if (const auto* value = exactly<Value>(object)) {
    return visit_all({value->type(), value->shape(), value->const_value()}, visit, arg);
  }
  if (const auto* node = exactly<Node>(object)) {
    for (const Attr* attr : node->attrs()) {
      if (Ownership::group(*attr)) continue;  // An edge inside the group.
      if (const int stop = visit_ref(attr, visit, arg)) return stop;
    }
  } else if (const auto* attr = exactly<Attr>(object)) {
    return visit_refs(attr->tensors(), visit, arg);
  } else if (const auto* tensor = exactly<Tensor>(object)) {
    return visit_adapted_object(*tensor, visit, arg);
  } else if (const auto* type = exactly<Type>(object)) {
    return visit_ref(type->element(), visit, arg);
  } else if (const auto* function = exactly<Function>(object)) {
    const int stop = visit_ref(&function->body(), visit, arg);
    return stop != 0 ? stop : visit_refs(function->attrs(), visit, arg);
  } else if (const auto* model = exactly<Model>(object)) {
    const int stop = visit_ref(&model->graph(), visit, arg);
    return stop != 0 ? stop : visit_refs(model->functions, visit, arg);
  }
  return 0;
}

// --- Hosts ---

// A first walk over a large graph makes a wrapper for everything, and the collections that so many
// new objects set off would take most of its time. So they are hidden from the collector until it
// does a full collection anyway. Until then their references keep the host alive.
void hide(Host& host, Wrapper& wrapper) {
  if (host.hidden == 0) hiding.push_back(&host);
  PyObject_GC_UnTrack(&wrapper);
  ++host.hidden;
}

void reveal(Host& host) noexcept {
  if (host.hidden == 0) return;
  for (Wrapper* wrapper : std::span(host.wrappers).last(std::exchange(host.hidden, 0))) {
    if (!PyObject_GC_IsTracked(&wrapper->base)) PyObject_GC_Track(wrapper);
  }
  std::erase(hiding, &host);
}

void on_collection(nb::handle phase, nb::handle info) {
  if (hiding.empty() || !phase.equal(nb::str("start")) || nb::cast<int>(info["generation"]) < 2)
    return;
  while (!hiding.empty()) reveal(*hiding.back());
}

int traverse_host(PyObject* self, visitproc visit, void* arg) {
  const auto* host = reinterpret_cast<Host*>(self);
  Py_VISIT(Py_TYPE(self));
  for (Wrapper* wrapper : host->wrappers) Py_VISIT(wrapper);
  if (!host->group || (leaf_wrappers == 0 && adapter_count() == 0)) return 0;
  for (const Object* member : Ownership::members(*host->group)) {
    if (const int stop = visit_holdings(*member, visit, arg)) return stop;
  }
  return 0;
}

// A wrapper keeps its host until it is deallocated, so its native object outlives it even now.
int clear_host(PyObject* self) {
  reveal(*reinterpret_cast<Host*>(self));
  const std::vector<Wrapper*> wrappers = std::exchange(reinterpret_cast<Host*>(self)->wrappers, {});
  for (const Wrapper* wrapper : wrappers) Ownership::set_wrapper(*wrapper->object, nullptr);
  for (Wrapper* wrapper : wrappers) Py_DECREF(wrapper);
  return 0;
}

void dealloc_host(PyObject* self) {
  PyObject_GC_UnTrack(self);
  auto* host = reinterpret_cast<Host*>(self);
  std::erase(abandoned, host);
  if (host->group) Ownership::destroy(*host->group);
  host->wrappers.~vector();
  free_instance(self);
}

// Python code could bring back a wrapper that has a finalizer or a weak reference. Only the
// collector can deal with that, since it runs such code before it clears anything.
bool can_be_revived(const Wrapper& wrapper) {
  const PyTypeObject* type = Py_TYPE(&wrapper);
  const auto* weak_references = reinterpret_cast<PyObject* const*>(
      reinterpret_cast<const char*>(&wrapper) + type->tp_weaklistoffset);
  return type->tp_finalize || (type->tp_weaklistoffset != 0 && *weak_references);
}

// The quick case of what the collector would find out.
bool free_if_dead(Host& host) {
  const auto held_by_host_alone = [](const Wrapper* wrapper) {
    return Py_REFCNT(wrapper) == 1 && !can_be_revived(*wrapper);
  };
  const bool dead = host.group && Ownership::handles(*host.group) == 0 &&
                    std::all_of(host.wrappers.rbegin(), host.wrappers.rend(), held_by_host_alone);
  if (dead) clear_host(&host.base);
  return dead;
}

void attach(Wrapper& wrapper, Object& object) {
  if (Group* group = Ownership::group(object)) {
    nb::object owner = nb::borrow(reinterpret_cast<PyObject*>(host_of(object)));
    const bool is_first = !owner.is_valid();
    if (is_first) {
      owner = nb::steal(PyType_GenericAlloc(host_type, 0));
      if (!owner.is_valid()) throw std::bad_alloc();
      new (&reinterpret_cast<Host*>(owner.ptr())->wrappers) std::vector<Wrapper*>();
    }
    auto* host = reinterpret_cast<Host*>(owner.ptr());
    host->wrappers.push_back(&wrapper);
    Py_INCREF(&wrapper);
    if (host->wrappers.size() > kMostWrappersTrackedAtOnce) hide(*host, wrapper);
    wrapper.host = owner.release().ptr();
    if (is_first) {
      host->group = group;
      Ownership::set_host(*group, host);
    }
  } else if (is_leaf(object)) {
    ++leaf_wrappers;
  }
  wrapper.object = &object;
  Ownership::set_wrapper(object, &wrapper);
}

// --- Wrappers ---

int traverse_wrapper(PyObject* self, visitproc visit, void* arg) {
  const auto* wrapper = reinterpret_cast<Wrapper*>(self);
  Py_VISIT(Py_TYPE(self));
  Py_VISIT(wrapper->host);
  return wrapper->object && !wrapper->host ? visit_holdings(*wrapper->object, visit, arg) : 0;
}

void destroy_with_graphs(Object& object) {
  std::vector<nb::object> hosts;
  const auto note = [&](const Graph& graph) {
    if (Host* host = host_of(graph)) hosts.push_back(nb::borrow(&host->base));
  };
  if (const auto* model = exactly<Model>(object)) for_each_root_graph(*model, note);
  if (const auto* function = exactly<Function>(object)) note(function->body());
  Ownership::destroy(object);

  for (const nb::object& each : hosts) {
    auto* host = reinterpret_cast<Host*>(each.ptr());
    const bool is_main = &each == &hosts.front();
    if (!free_if_dead(*host) && is_main && abandoned.size() <= kMostAbandonedGraphs) {
      abandoned.push_back(host);
    }
  }
}

void dealloc_wrapper(PyObject* self) {
  PyObject_GC_UnTrack(self);
  auto* wrapper = reinterpret_cast<Wrapper*>(self);
  if (wrapper->host) {
    Py_DECREF(wrapper->host);
  } else if (wrapper->object && is_leaf(*wrapper->object)) {
    --leaf_wrappers;
    Ownership::destroy(*wrapper->object);
  } else if (wrapper->object) {
    destroy_with_graphs(*wrapper->object);
  }
  free_instance(self);
}

// --- What the IR tells Python ---

constexpr detail::HostHooks kHooks{
    .retain =
        [](void* host, size_t count) noexcept {
          const nb::gil_scoped_acquire gil;
          while (count-- > 0) Py_INCREF(static_cast<PyObject*>(host));
        },
    .release =
        [](void* host, size_t count) noexcept {
          const nb::gil_scoped_acquire gil;
          while (count-- > 0) Py_DECREF(static_cast<PyObject*>(host));
        },
    .moved = [](void* host, Group& group) noexcept { static_cast<Host*>(host)->group = &group; },
    .absorbed =
        [](void* into, void* from) noexcept {
          auto* heir = static_cast<Host*>(into);
          auto* gone = static_cast<Host*>(from);
          gone->group = nullptr;
          reveal(*gone);
          if (heir->hidden > 0) heir->hidden += gone->wrappers.size();
          for (Wrapper* wrapper : std::exchange(gone->wrappers, {})) {
            heir->wrappers.push_back(wrapper);
            Py_SETREF(wrapper->host, Py_NewRef(&heir->base));
          }
        },
};

nb::object make_type(const char* name, size_t size, unsigned flags, std::vector<PyType_Slot> slots,
                     PyTypeObject* base) {
  slots.push_back({0, nullptr});
  PyType_Spec spec{name, static_cast<int>(size), 0, flags, slots.data()};
  nb::object type = nb::steal(PyType_FromSpecWithBases(&spec, reinterpret_cast<PyObject*>(base)));
  if (!type.is_valid()) nb::raise_python_error();
  return type;
}

PyTypeObject* keep_for_ever(nb::object type) {
  return reinterpret_cast<PyTypeObject*>(type.release().ptr());
}

}  // namespace

void free_instance(PyObject* self) {
  PyTypeObject* type = Py_TYPE(self);
  type->tp_free(self);
  Py_DECREF(type);
}

PyTypeObject* make_hidden_type(const char* name, size_t size, unsigned flags,
                               std::vector<PyType_Slot> slots) {
  flags |= Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION | Py_TPFLAGS_IMMUTABLETYPE;
  return keep_for_ever(make_type(name, size, flags, std::move(slots), nullptr));
}

PyTypeObject* wrapper_base() noexcept { return wrapper_type; }

void init_wrappers() {
  constexpr unsigned kFlags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC;
  host_type = make_hidden_type("onnxkit._native.Host", sizeof(Host), Py_TPFLAGS_HAVE_GC,
                               {slot(Py_tp_traverse, traverse_host), slot(Py_tp_clear, clear_host),
                                slot(Py_tp_dealloc, dealloc_host)});
  wrapper_type = keep_for_ever(make_type(
      "onnxkit._native.Wrapper", sizeof(Wrapper), kFlags | Py_TPFLAGS_BASETYPE,
      {slot(Py_tp_traverse, traverse_wrapper), slot(Py_tp_dealloc, dealloc_wrapper)}, nullptr));
  Ownership::set_hooks(kHooks);
  nb::module_::import_("gc").attr("callbacks").attr("append")(nb::cpp_function(on_collection));
}

nb::object add_wrapper_type(nb::module_& module, const char* qualified_name) {
  nb::object type = make_type(
      qualified_name, sizeof(Wrapper),
      Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_BASETYPE,
      {slot(Py_tp_traverse, traverse_wrapper), slot(Py_tp_dealloc, dealloc_wrapper)}, wrapper_type);
  module.attr(type.attr("__name__")) = type;
  return type;
}

nb::object wrap(Object& object, nb::handle type) {
  const PauseCollector pause;
  nb::object wrapper =
      nb::steal(PyType_GenericAlloc(reinterpret_cast<PyTypeObject*>(type.ptr()), 0));
  if (!wrapper.is_valid()) nb::raise_python_error();
  attach(*reinterpret_cast<Wrapper*>(wrapper.ptr()), object);
  return wrapper;
}

void require_blank(nb::handle self) {
  if (!PyObject_TypeCheck(self.ptr(), wrapper_type) || unwrap(self.ptr())) {
    throw nb::type_error("an IR object can be initialized only once");
  }
}

void adopt(nb::handle self, Object& object) {
  require_blank(self);
  const PauseCollector pause;
  attach(*reinterpret_cast<Wrapper*>(self.ptr()), object);
}

Object* unwrap(PyObject* wrapper) noexcept {
  return PyObject_TypeCheck(wrapper, wrapper_type) ? reinterpret_cast<Wrapper*>(wrapper)->object
                                                   : nullptr;
}

int visit_ref(const Object* object, visitproc visit, void* arg) {
  if (!object) return 0;
  if (Ownership::group(*object)) {
    Py_VISIT(host_of(*object));
  } else if (void* wrapper = Ownership::wrapper(*object)) {
    Py_VISIT(static_cast<PyObject*>(wrapper));
  } else if (Ownership::count(*object) == 1) {
    return visit_holdings(*object, visit, arg);  // Nothing else will report what it holds.
  }
  return 0;
}

void free_dead_graphs() {
  size_t members = 0;
  std::vector<nb::object> candidates;
  candidates.reserve(abandoned.size());
  for (Host* host : abandoned) candidates.push_back(nb::borrow(&host->base));
  for (const nb::object& each : candidates) {
    auto* host = reinterpret_cast<Host*>(each.ptr());
    if (!free_if_dead(*host) && host->group) members += Ownership::members(*host->group).size();
  }
  candidates.clear();

  // What is left is either in use or held by a cycle, and only the collector can tell which.
  if (abandoned.size() > kMostAbandonedGraphs || members > kMostAbandonedMembers) {
    abandoned.clear();
    PyGC_Collect();
  }
}

}  // namespace onnxkit::python
