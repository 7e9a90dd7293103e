// Shapes and types.

#include "define.h"
#include "ir/access.h"

namespace onnxkit::python {
namespace {

void bind_shape(nb::module_& module) {
  WrapperType<Shape> type(module, "onnxkit._native.Shape");
  type.method("_init", [](nb::handle self, nb::handle dims) {
    adopt(self, *Shape::create(as_vector(as_tuple(dims), as_dim)));
  });
  type.query("rank", "rank($self)\n--\n\nThe number of dimensions.",
             [](Shape& self) { return self.rank(); });
  type.query("_dims", nullptr, [](Shape& self) { return to_tuple(self.dims()); });
  type.method("_set_dim", [](nb::handle self, nb::handle axis, nb::handle dim) {
    edit<Shape>(self).set_dim(as_count(axis), as_dim(dim));
  });
  type.method("_denotation", [](nb::handle self, nb::handle axis) {
    return to_python(read<Shape>(self).denotation(as_count(axis)));
  });
  type.method("_set_denotation", [](nb::handle self, nb::handle axis, nb::handle text) {
    edit<Shape>(self).set_denotation(as_count(axis), as_optional_text(text));
  });
}

// The arguments are those of the Python class of that kind.
Ref<Type> make_type(TypeKind kind, nb::handle first, nb::handle second) {
  switch (kind) {
    case TypeKind::kTensor:
      return Type::tensor(as_dtype(first));
    case TypeKind::kSparseTensor:
      return Type::sparse_tensor(as_dtype(first));
    case TypeKind::kSequence:
      return Type::sequence(edit_optional<Type>(first));
    case TypeKind::kOptional:
      return Type::optional(edit_optional<Type>(first));
    case TypeKind::kMap:
      return Type::map(as_dtype(first), edit_optional<Type>(second));
    case TypeKind::kOpaque:
      return Type::opaque(as_text(first), as_text(second));
    default:
      return Type::unknown();
  }
}

void bind_type(nb::module_& module) {
  WrapperType<Type> type(module, "onnxkit._native.Type");
  type.method("_init", [](nb::handle self, nb::handle kind, nb::handle first, nb::handle second) {
    adopt(self, *make_type(static_cast<TypeKind>(as_count(kind)), first, second));
  });
  type.property(
      "denotation", "What the value means, such as \"IMAGE\", or None.",
      [](Type& self) { return self.denotation(); },
      [](nb::handle self, nb::handle text) {
        edit<Type>(self).set_denotation(as_optional_text(text));
      });
  type.property(
      "_dtype", nullptr, [](Type& self) { return self.dtype(); },
      [](nb::handle self, nb::handle dtype) { edit<Type>(self).set_dtype(as_dtype(dtype)); });
  type.property("_key_type", nullptr, [](Type& self) { return self.key_type(); });
  type.property("_element", nullptr, [](Type& self) { return self.element(); });
  type.property(
      "_opaque_domain", nullptr, [](Type& self) { return self.opaque_domain(); },
      [](nb::handle self, nb::handle text) {
        IrAccess::mutable_rare(edit<Type>(self)).opaque_domain = as_text(text);
      });
  type.property(
      "_opaque_name", nullptr, [](Type& self) { return self.opaque_name(); },
      [](nb::handle self, nb::handle text) {
        IrAccess::mutable_rare(edit<Type>(self)).opaque_name = as_text(text);
      });
}

}  // namespace

void bind_types(nb::module_& module) {
  bind_shape(module);
  bind_type(module);
}

}  // namespace onnxkit::python
