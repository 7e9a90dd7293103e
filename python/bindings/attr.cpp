#include "define.h"
#include "foreign_tensor.h"

namespace onnxkit::python {
namespace {

// From a pair.
TypeAndShape as_type_and_shape(nb::handle pair) {
  return {edit_optional<Type>(nb::object(pair[0])), edit_optional<Shape>(nb::object(pair[1]))};
}

Ref<Attr> make_list(std::string_view name, AttrType type, const nb::tuple& items) {
  switch (type) {
    case AttrType::kFloats:
      return Attr::of_floats(name, as_vector(items, as_real));
    case AttrType::kInts:
      return Attr::of_ints(name, as_vector(items, as_integer));
    case AttrType::kStrings:
      return Attr::of_strings(name, as_vector(items, as_bytes));
    case AttrType::kTensors:
      return Attr::of_tensors(name, as_vector(items, as_tensor));
    case AttrType::kSparseTensors:
      return Attr::of_sparse_tensors(name, as_vector(items, as_tensor));
    case AttrType::kGraphs:
      return Attr::of_graphs(name, edit_all<Graph>(items));
    default:
      return Attr::of_types(name, as_vector(items, as_type_and_shape));
  }
}

Ref<Attr> make_attr(std::string_view name, AttrType type, nb::handle value) {
  if (value.is_none()) return Attr::declaration(name, type);
  switch (type) {
    case AttrType::kUndefined:
      throw nb::type_error("an attribute with a value needs a type");
    case AttrType::kFloat:
      return Attr::of_float(name, as_real(value));
    case AttrType::kInt:
      return Attr::of_int(name, as_integer(value));
    case AttrType::kString:
      return Attr::of_string(name, as_bytes(value));
    case AttrType::kTensor:
    case AttrType::kSparseTensor:
      return Attr::of_tensor(name, as_tensor(value));
    case AttrType::kGraph:
      return Attr::of_graph(name, edit<Graph>(value));
    case AttrType::kTypeProto:
      return Attr::of_type(name, as_type_and_shape(value));
    default:
      return make_list(name, type, as_tuple(value));
  }
}

// A str, or bytes if it is not UTF-8.
nb::object string_to_python(const std::string& text) {
  if (PyObject* decoded = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), nullptr)) {
    return nb::steal(decoded);
  }
  PyErr_Clear();
  return nb::bytes(text.data(), text.size());
}

nb::object type_to_python(const TypeAndShape& type) {
  return nb::make_tuple(to_python(type.type), to_python(type.shape));
}

nb::object value_of(const Attr& attr) {
  if (!attr.has_value()) return nb::none();
  switch (attr.type()) {
    case AttrType::kFloat:
      return to_python(attr.as_float());
    case AttrType::kInt:
      return to_python(attr.as_int());
    case AttrType::kString:
      return string_to_python(attr.as_string());
    case AttrType::kTensor:
    case AttrType::kSparseTensor:
      return to_python(&attr.as_tensor());
    case AttrType::kGraph:
      return to_python(&attr.as_graph());
    case AttrType::kTypeProto:
      return type_to_python(attr.as_type());
    case AttrType::kFloats:
      return to_tuple(attr.as_floats());
    case AttrType::kInts:
      return to_tuple(attr.as_ints());
    case AttrType::kStrings:
      return to_tuple(attr.as_strings(), string_to_python);
    case AttrType::kGraphs:
      return to_tuple(attr.graphs());
    case AttrType::kTypeProtos:
      return to_tuple(attr.as_types(), type_to_python);
    default:
      return to_tuple(attr.tensors());
  }
}

}  // namespace

void bind_attr(nb::module_& module) {
  WrapperType<Attr> type(module, "onnxkit._native.Attr");
  type.method("_init", [](nb::handle self, nb::handle name, nb::handle number, nb::handle value,
                          nb::handle target) {
    const AttrType kind = as_attr_type(number);
    adopt(self, *(target.is_none() ? make_attr(as_text(name), kind, value)
                                   : Attr::reference(as_text(name), as_text(target), kind)));
  });
  type.property(
      "name", "The name.", [](Attr& self) { return self.name(); },
      [](nb::handle self, nb::handle name) { edit<Attr>(self).set_name(as_text(name)); });
  type.property(
      "doc_string", "The documentation, or None.", [](Attr& self) { return self.doc_string(); },
      [](nb::handle self, nb::handle text) {
        edit<Attr>(self).set_doc_string(as_optional_text(text));
      });
  type.property("type", "The AttributeType.", [](Attr& self) { return self.type(); });
  type.property("ref_attr_name", "The function attribute that this one stands for, or None.",
                [](Attr& self) {
                  return self.is_reference() ? to_python(self.reference_target()) : nb::none();
                });
  type.query("is_ref",
             "is_ref($self)\n--\n\nWhether this stands for an attribute of the enclosing function.",
             [](Attr& self) { return self.is_reference(); });
  type.property("_value", nullptr, [](Attr& self) { return value_of(self); });
}

}  // namespace onnxkit::python
