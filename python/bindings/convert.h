#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "onnxkit/ir/model.h"
#include "wrappers.h"

// Python objects to native ones and back. Whatever reads from Python may run Python code, so a
// binding converts all its arguments first and only then looks at the graph.

namespace onnxkit::python {

/// The classes and tables that the Python package hands over with `register()`.
enum class Registered : uint8_t {
  kGraph,
  kNode,
  kValue,
  kAttr,
  kFunction,
  kModel,
  kShape,
  kUnknownType,
  kTensorType,
  kSparseTensorType,
  kSequenceType,
  kOptionalType,
  kMapType,
  kOpaqueType,
  kTensorProtoTensor,
  kExternalTensor,
  kStringTensor,
  kSparseTensor,
  kUsage,
  kDataType,
  kAttributeType,
  kTensorBridge,
  kRuleBridge,
  kHandlerBridge,
};

void register_object(std::string_view name, nb::handle object);
/// Throws if the package has not registered it yet.
nb::handle registered(Registered which);

/// Takes a new reference from the C API, and throws if it is null.
nb::object checked(PyObject* result);

[[noreturn]] void throw_wrong_type(std::string_view expected, nb::handle actual);

// --- To Python. Bytes that are not UTF-8 become lone surrogates, and are restored on the way back.

nb::object to_python(const Object* object);
/// The Python object that the tensor adapts, if there is one, else the tensor's wrapper.
nb::object to_python(const Tensor* tensor);
nb::object to_python(std::string_view text);
nb::object to_python(DataType dtype);
nb::object to_python(AttrType type);
/// The domain, the name and the overload.
nb::object to_python(OpId op);
/// An int, a str or None.
nb::object to_python(const Dim& dim);
inline nb::object to_python(const std::string& text) { return to_python(std::string_view(text)); }
inline nb::object to_python(nb::object object) { return object; }
inline nb::object to_python(bool flag) { return nb::bool_(flag); }
inline nb::object to_python(double number) { return nb::float_(number); }
template <std::integral T>
nb::object to_python(T number) {
  return nb::int_(number);
}
template <typename T>
nb::object to_python(const Ref<T>& object) {
  return to_python(object.get());
}
template <typename T>
nb::object to_python(const std::optional<T>& maybe) {
  return maybe ? to_python(*maybe) : nb::none();
}

/// `convert` must run no Python code, since `items` may be a view of the graph.
template <typename Items, typename Convert>
nb::object to_tuple(const Items& items, const Convert& convert) {
  const PauseCollector pause;
  nb::object tuple = checked(PyTuple_New(std::distance(items.begin(), items.end())));
  Py_ssize_t index = 0;
  for (const auto& item : items) {
    PyTuple_SET_ITEM(tuple.ptr(), index++, nb::object(convert(item)).release().ptr());
  }
  return tuple;
}

template <typename Items>
nb::object to_tuple(const Items& items) {
  return to_tuple(items, [](const auto& item) { return to_python(item); });
}

inline nb::object text_or_none(std::string_view text) {
  return text.empty() ? nb::none() : to_python(text);
}

/// The name of a value, node, graph or tensor, or None.
template <typename Named>
nb::object name_of(const Named& named) {
  return named.has_name() ? to_python(named.name()) : nb::none();
}

// --- From Python. These raise TypeError.

std::string as_text(nb::handle text);
std::optional<std::string> as_optional_text(nb::handle text);
/// From bytes, or from a str as UTF-8.
std::string as_bytes(nb::handle data);
/// From a str, bytes or an os.PathLike. Raises ValueError if it holds a null character.
std::string as_path(nb::handle path);
int64_t as_integer(nb::handle number);
/// Raises ValueError if it does not fit.
int32_t as_int32(nb::handle number);
/// Raises ValueError if it is negative.
size_t as_count(nb::handle number);
double as_real(nb::handle number);
std::optional<double> as_optional_real(nb::handle number);
bool as_flag(nb::handle flag);
DataType as_dtype(nb::handle dtype);
AttrType as_attr_type(nb::handle type);
/// From the domain, the name and the overload.
OpId as_op_id(nb::handle identifier);
/// From an int, a str or None.
Dim as_dim(nb::handle dim);

/// A snapshot of an iterable, which keeps the items alive.
nb::tuple as_tuple(nb::handle items);

template <typename Convert>
auto as_vector(const nb::tuple& items, const Convert& convert) {
  std::vector<std::decay_t<decltype(convert(nb::handle()))>> result;
  result.reserve(items.size());
  for (const nb::handle item : items) result.push_back(convert(item));
  return result;
}

template <typename T>
inline constexpr std::string_view kClassName = "an IR object";
template <>
inline constexpr std::string_view kClassName<Graph> = "a Graph";
template <>
inline constexpr std::string_view kClassName<Node> = "a Node";
template <>
inline constexpr std::string_view kClassName<Value> = "a Value";
template <>
inline constexpr std::string_view kClassName<Attr> = "an Attr";
template <>
inline constexpr std::string_view kClassName<Function> = "a Function";
template <>
inline constexpr std::string_view kClassName<Model> = "a Model";
template <>
inline constexpr std::string_view kClassName<Shape> = "a Shape";
template <>
inline constexpr std::string_view kClassName<Type> = "a type, such as TensorType";

/// The object inside a wrapper, to be looked at. It lives as long as the wrapper.
template <typename T>
T& read(nb::handle wrapper) {
  T* object = unwrap_as<T>(wrapper.ptr());
  if (!object) throw_wrong_type(kClassName<T>, wrapper);
  return *object;
}

/// Raises RuntimeError if the object is part of something that an EditLock holds.
void require_editable(const Object& object);

/// The same, to be changed or linked to something.
template <typename T>
T& edit(nb::handle wrapper) {
  T& object = read<T>(wrapper);
  require_editable(object);
  return object;
}

/// Null for None.
template <typename T>
T* edit_optional(nb::handle wrapper) {
  return wrapper.is_none() ? nullptr : &edit<T>(wrapper);
}

template <typename T>
std::vector<T*> edit_all(const nb::tuple& wrappers) {
  return as_vector(wrappers, [](nb::handle wrapper) { return &edit<T>(wrapper); });
}

template <typename Named>
void set_name_of(Named& named, const std::optional<std::string>& name) {
  if (name) {
    named.set_name(*name);
  } else {
    named.clear_name();
  }
}

/// Refuses edits to a model, or a part of one, while native code is working on it. Python code can
/// still run at such a time: a callback, a tensor's own methods, a signal handler, another thread.
class EditLock {
 public:
  /// Takes a model, a function, or a member of a group. Anything else needs no lock.
  explicit EditLock(Object& subject);
  ~EditLock();
  EditLock(const EditLock&) = delete;
  EditLock& operator=(const EditLock&) = delete;

  bool holds(const Object& object) const noexcept;

 private:
  std::vector<Ref<Object>> held_;
};

}  // namespace onnxkit::python
