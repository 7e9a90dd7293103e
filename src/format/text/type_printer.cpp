#include "format/text/type_printer.h"

#include "ir/access.h"
#include "support/strings.h"

namespace onnxkit::text {
namespace {

void print_shape(const Shape* shape, Writer& out) {
  if (!shape) {
    out << "[]";
    return;
  }
  out.losses().note_annotations(*shape);
  if (shape->rank() == 0) return;
  out << "[";
  out.join(shape->dims(), ",", [&](const Dim& dim) {
    if (dim.is_number()) {
      out.int64(dim.number());
    } else if (dim.is_name()) {
      out.name(dim.name());
    } else {
      out << "?";
    }
  });
  out << "]";
}

}  // namespace

void print_element_type(DataType dtype, std::string_view owner, Writer& out) {
  if (!is_known(dtype) && dtype != DataType::kUndefined) {
    out.losses().refuse(
        strformat("the unknown element type {} of {}", static_cast<int32_t>(dtype), quote(owner)));
  }
  out << to_string(dtype);
}

// The recursion is bounded: a Type cannot be made with deeper nesting than the limit.
bool print_type(const Type* type, const Shape* shape, std::string_view owner, Writer& out) {
  if (!type) return false;
  out.losses().note_annotations(*type);
  switch (type->kind()) {
    case TypeKind::kUnknown:
      if (const auto* rare = IrAccess::rare(*type); rare && !rare->unknown_fields.empty()) {
        out.losses().refuse(strformat("the type of {}, which is from a newer ONNX", quote(owner)));
      }
      return false;
    case TypeKind::kTensor:
      print_element_type(type->dtype(), owner, out);
      print_shape(shape, out);
      return true;
    case TypeKind::kSparseTensor:
      out << "sparse_tensor(";
      print_element_type(type->dtype(), owner, out);
      print_shape(shape, out);
      break;
    case TypeKind::kSequence:
    case TypeKind::kOptional:
      out << (type->kind() == TypeKind::kSequence ? "seq(" : "optional(");
      print_type(type->element(), shape, owner, out);
      break;
    case TypeKind::kMap:
      out << "map(";
      print_element_type(type->key_type(), owner, out);
      out << ", ";
      print_type(type->element(), shape, owner, out);
      break;
    case TypeKind::kOpaque:
      out << "opaque(";
      if (!type->opaque_domain().empty()) {
        out.dotted_name(type->opaque_domain());
        out << ",";
      }
      if (!type->opaque_name().empty()) out.dotted_name(type->opaque_name());
      break;
  }
  out << ")";
  return true;
}

}  // namespace onnxkit::text
