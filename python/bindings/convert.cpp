#include "convert.h"

#include <algorithm>
#include <array>
#include <utility>

#include "foreign_tensor.h"
#include "onnxkit/ir/traversal.h"
#include "support/strings.h"

namespace onnxkit::python {
namespace {

using detail::Ownership;

// In the order of Registered.
constexpr auto kRegisteredNames = std::to_array<std::string_view>(
    {"Graph",          "Node",         "Value",        "Attr",         "Function",
     "Model",          "Shape",        "UnknownType",  "TensorType",   "SparseTensorType",
     "SequenceType",   "OptionalType", "MapType",      "OpaqueType",   "TensorProtoTensor",
     "ExternalTensor", "StringTensor", "SparseTensor", "Usage",        "DataType",
     "AttributeType",  "TensorBridge", "RuleBridge",   "HandlerBridge"});

std::array<PyObject*, kRegisteredNames.size()> registry{};
std::vector<const EditLock*> locks;

Registered class_for(const Object& object) {
  if (exactly<Value>(object)) return Registered::kValue;
  if (exactly<Node>(object)) return Registered::kNode;
  if (exactly<Attr>(object)) return Registered::kAttr;
  if (exactly<Shape>(object)) return Registered::kShape;
  if (exactly<Graph>(object)) return Registered::kGraph;
  if (exactly<Function>(object)) return Registered::kFunction;
  if (const auto* type = exactly<Type>(object)) {
    return static_cast<Registered>(static_cast<int>(Registered::kUnknownType) +
                                   static_cast<int>(type->kind()));
  }
  if (const auto* tensor = exactly<Tensor>(object)) {
    if (tensor->sparse()) return Registered::kSparseTensor;
    if (tensor->external()) return Registered::kExternalTensor;
    return tensor->dtype() == DataType::kString ? Registered::kStringTensor
                                                : Registered::kTensorProtoTensor;
  }
  return Registered::kModel;
}

// The table is a tuple of the enum's members, by number.
nb::object enum_member(Registered table, int32_t number, std::string_view what) {
  PyObject* members = registered(table).ptr();
  if (number < 0 || number >= PyTuple_GET_SIZE(members)) {
    throw nb::value_error(strformat("{} is not {} that this version knows", number, what).c_str());
  }
  return nb::borrow(PyTuple_GET_ITEM(members, number));
}

bool fits_slot(Registered slot, PyObject* object) {
  if (slot >= Registered::kTensorBridge) return true;
  if (slot > Registered::kUsage) return PyTuple_Check(object);
  return PyType_Check(object) &&
         PyType_IsSubtype(reinterpret_cast<PyTypeObject*>(object),
                          slot == Registered::kUsage ? &PyTuple_Type : wrapper_base()) != 0;
}

}  // namespace

void register_object(std::string_view name, nb::handle object) {
  const size_t slot = std::ranges::find(kRegisteredNames, name) - kRegisteredNames.begin();
  if (slot == registry.size() || !fits_slot(static_cast<Registered>(slot), object.ptr())) {
    throw nb::type_error(strformat("that cannot be registered as {}", quote(name)).c_str());
  }
  registry[slot] = object.inc_ref().ptr();  // Never released, since it is handed out borrowed.
}

nb::handle registered(Registered which) {
  PyObject* object = registry[static_cast<size_t>(which)];
  if (!object) throw std::runtime_error("the onnxkit package is not fully imported");
  return object;
}

nb::object checked(PyObject* result) {
  if (!result) nb::raise_python_error();
  return nb::steal(result);
}

void throw_wrong_type(std::string_view expected, nb::handle actual) {
  const bool is_blank = PyObject_TypeCheck(actual.ptr(), wrapper_base()) && !unwrap(actual.ptr());
  throw nb::type_error(strformat("expected {}, but got {}{}", expected,
                                 escape(Py_TYPE(actual.ptr())->tp_name),
                                 is_blank ? " before its __init__ ran" : "")
                           .c_str());
}

nb::object to_python(const Object* object) {
  if (!object) return nb::none();
  if (void* wrapper = Ownership::wrapper(*object))
    return nb::borrow(static_cast<PyObject*>(wrapper));
  return wrap(const_cast<Object&>(*object), registered(class_for(*object)));
}

nb::object to_python(const Tensor* tensor) {
  const nb::handle adapted = tensor ? adapted_object(*tensor) : nb::handle();
  return adapted.is_valid() ? nb::borrow(adapted) : to_python(static_cast<const Object*>(tensor));
}

nb::object to_python(std::string_view text) {
  const auto size = static_cast<Py_ssize_t>(text.size());
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size is passed.
  return checked(PyUnicode_DecodeUTF8(text.data(), size, "surrogateescape"));
}

nb::object to_python(DataType dtype) {
  return enum_member(Registered::kDataType, static_cast<int32_t>(dtype), "an element type");
}

nb::object to_python(AttrType type) {
  return enum_member(Registered::kAttributeType, static_cast<int32_t>(type), "an attribute type");
}

nb::object to_python(OpId op) {
  return to_tuple(std::array{canonical_domain(op.domain()), op.type(), op.overload()});
}

nb::object to_python(const Dim& dim) {
  if (dim.is_number()) return to_python(dim.number());
  return dim.is_name() ? to_python(dim.name()) : nb::none();
}

std::string as_text(nb::handle text) {
  if (!PyUnicode_Check(text.ptr())) throw_wrong_type("a str", text);
  Py_ssize_t size = 0;
  if (const char* data = PyUnicode_AsUTF8AndSize(text.ptr(), &size)) return {data, data + size};
  PyErr_Clear();
  return as_bytes(checked(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape")));
}

std::optional<std::string> as_optional_text(nb::handle text) {
  return text.is_none() ? std::nullopt : std::optional(as_text(text));
}

std::string as_bytes(nb::handle data) {
  if (PyUnicode_Check(data.ptr())) return as_text(data);
  if (!PyBytes_Check(data.ptr())) throw_wrong_type("a str or bytes", data);
  return {PyBytes_AS_STRING(data.ptr()), static_cast<size_t>(PyBytes_GET_SIZE(data.ptr()))};
}

std::string as_path(nb::handle path) {
  PyObject* encoded = nullptr;
  PyUnicode_FSConverter(path.ptr(), static_cast<void*>(&encoded));
  return as_bytes(checked(encoded));
}

int64_t as_integer(nb::handle number) {
  const int64_t value = PyLong_AsLongLong(number.ptr());
  if (value == -1 && PyErr_Occurred()) nb::raise_python_error();
  return value;
}

int32_t as_int32(nb::handle number) {
  const int64_t value = as_integer(number);
  if (!std::in_range<int32_t>(value))
    throw nb::value_error(strformat("{} does not fit in 32 bits", value).c_str());
  return static_cast<int32_t>(value);
}

size_t as_count(nb::handle number) {
  const int64_t value = as_integer(number);
  if (value < 0) throw nb::value_error(strformat("expected 0 or more, but got {}", value).c_str());
  return value;
}

double as_real(nb::handle number) {
  const double value = PyFloat_AsDouble(number.ptr());
  if (value == -1 && PyErr_Occurred()) nb::raise_python_error();
  return value;
}

std::optional<double> as_optional_real(nb::handle number) {
  return number.is_none() ? std::nullopt : std::optional(as_real(number));
}

bool as_flag(nb::handle flag) {
  const int truth = PyObject_IsTrue(flag.ptr());
  if (truth < 0) nb::raise_python_error();
  return truth != 0;
}

DataType as_dtype(nb::handle dtype) {
  const int64_t number = as_integer(dtype);
  if (number != 0 &&
      (number > INT32_MAX || number < 0 || !is_known(static_cast<DataType>(number)))) {
    throw nb::value_error(strformat("{} is not an element type", number).c_str());
  }
  return static_cast<DataType>(number);
}

AttrType as_attr_type(nb::handle type) {
  const size_t number = as_count(type);
  if (number > static_cast<size_t>(AttrType::kTypeProtos))
    throw nb::value_error(strformat("{} is not an attribute type", number).c_str());
  return static_cast<AttrType>(number);
}

OpId as_op_id(nb::handle identifier) {
  const nb::tuple parts = as_tuple(identifier);
  if (parts.size() != 3) throw nb::type_error("an identifier is a domain, a name and an overload");
  return {as_text(parts[0]), as_text(parts[1]), as_text(parts[2])};
}

Dim as_dim(nb::handle dim) {
  if (dim.is_none()) return {};
  if (PyUnicode_Check(dim.ptr())) return std::string_view(as_text(dim));
  return as_integer(dim);
}

nb::tuple as_tuple(nb::handle items) {
  return nb::steal<nb::tuple>(checked(PySequence_Tuple(items.ptr())).release());
}

void require_editable(const Object& object) {
  for (const EditLock* lock : locks) {
    if (lock->holds(object)) {
      throw std::runtime_error("a model cannot be changed while a pass runs on it or it is saved");
    }
  }
}

EditLock::EditLock(Object& subject) : held_{&subject} {
  if (const auto* model = exactly<Model>(subject)) {
    for_each_root_graph(*model, [&](Graph& root) { held_.emplace_back(&root); });
    held_.insert(held_.end(), model->functions.begin(), model->functions.end());
  } else if (const auto* function = exactly<Function>(subject)) {
    held_.emplace_back(&function->body());
    held_.insert(held_.end(), function->attrs().begin(), function->attrs().end());
  }
  locks.push_back(this);
}

EditLock::~EditLock() { std::erase(locks, this); }

bool EditLock::holds(const Object& object) const noexcept {
  const detail::Group* group = Ownership::group(object);
  return std::ranges::any_of(held_, [&](const Ref<Object>& each) {
    return each.get() == &object || (group && Ownership::group(*each) == group);
  });
}

}  // namespace onnxkit::python
